import Formal.Facts.Record
import Formal.Facts.Signed

/-! The theorem. `Formal/Trace.lean` has its hypotheses, and `Formal/Extract.lean` its extractor. -/

namespace Formal

/-- A signature that the specification accepts, or else a break of the suite's wide hash. -/
def Extracted.IsValid (H : Hashes) (claim : Claim) (key : Key) : Extracted → Prop
  | .signature found => key.Accepts H claim.slot claim.message found
  | .collision a b => a ≠ b ∧ compress H.wide a = compress H.wide b
  | .zero input => compress H.wide input = pad 8 []

theorem soundness {suite : Suite} {H : Hashes} {statement : Statement} {trace : Trace}
    (proves : trace.Proves suite H statement) :
    ∀ claim ∈ statement.claims, ∀ member ∈ claim.signers,
      ∃ key ∈ statement.committee[member]?,
        ∃ extracted ∈ extract suite H statement trace claim member key,
          extracted.IsValid H claim key := by
  intro claim made member signs
  have seated := List.getElem?_eq_getElem (proves.wellFormed.2 claim made member signs)
  refine ⟨_, seated, ?_⟩
  rw [extract]
  cases search : findBreak H ((statement.inputs H).map (pad 24)) (trace.inputs suite) with
  | some found =>
    have := isBreak_of_found search
    exact ⟨found, rfl, by cases found <;> first | exact this | exact this.elim⟩
  | none =>
    have unbroken : Unbroken suite H statement trace := ⟨proves, search⟩
    obtain ⟨row, found, is, required⟩ := unbroken.signer made signs
    exact ⟨.signature _, by rw [found]; rfl, unbroken.signed is seated required⟩

end Formal
