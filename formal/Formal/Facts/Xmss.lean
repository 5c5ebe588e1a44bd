import Formal.Facts.OneTime

/-! What `Reached` means for the root of an XMSS tree. -/

namespace Formal
open Tables
variable {suite : Suite} {H : Hashes} {statement : Statement} {trace : Trace}

/-- The vote has this slot and message, and names a row that has the slot's tweaks. -/
structure Vote.Is (vote : Vote F) (trace : Trace) (slot message : Nat) : Prop where
  message : vote.message = limbs 9 message
  slotLow : vote.slotLow = (slot % 2 ^ 8 : Nat)
  slotHigh : vote.slotHigh = (slot / 2 ^ 8 : Nat)
  tweaks : ∀ tweaks, trace.Required (.tweaks vote.slotRow tweaks) → tweaks = slotTweaks slot

theorem slotTweaks_turn (slot : Nat) {level i : Nat} (h : level < 32) (hi : i < 3) :
    (slotTweaks slot)[3 * level + i + 7]? = (turn slot level)[i]? := by
  simp only [slotTweaks, tweak, List.cons_append, List.nil_append, List.getElem?_cons_succ]
  exact getElem?_flatMap_range (fun _ => by simp [turn, tweak]) h hi

theorem Trace.Proves.xmss_root (proves : trace.Proves suite H statement) {vote : Vote F}
    {slot message : Nat} {par : Par} {root : Digest} (is : vote.Is trace slot message)
    (required : trace.Required (.reached vote par 3 0 32 root)) :
    (trace.xmss (.reached vote par 3 0 32 root)).root H par slot message = some root := by
  obtain ⟨row, found, member, active, same⟩ := find?_of_exists
    (P := (Xmss.Provides · (.reached vote par 3 0 32 root))) <|
    (proves.provider required).resolve_right fun ⟨row, member, _, same⟩ => by
      have := Bpqs.side_lt (suite := suite) (proves.meets member)
      rw [← (Fact.reached.inj same).2.2.1] at this
      exact absurd this (by decide)
  rw [Trace.xmss, show (trace.rows .xmss).find? _ = _ from found]
  obtain ⟨rfl, rfl, -, -, -, rfl⟩ := Fact.reached.inj same
  obtain ⟨tweaks, signed⟩ := Xmss.premises (Trace.requires member) active
  have copied (i : Nat) (h : i < 103 := by omega) :
      (slotTweaks slot)[i]? = some (row.col (18 + i)) := by
    rw [← is.tweaks _ tweaks]
    simp [Row.cols, h]
  have context : Xmss.signed.map row.eval = .oneTime (Use.ofSlot slot).context (limbs 9 message)
      (Xmss.par.map row.eval) ((Xmss.node 0).map row.eval) := by
    have cell (i : Nat) (h : i < 103 := by omega) :
      row.col (18 + i) = (slotTweaks slot).getD i 0 := by
      simp [copied i]
    rw [← is.message]
    simp only [Fact.map, Context.map, eval_col, cell 0, cell 1, cell 2, cell 3, cell 4, cell 5,
      cell 6]
    rfl
  rw [context] at signed
  rw [Option.elim, Formal.Xmss.root, context, proves.wots_leaf signed, eval_cols]
  refine congrArg some (Xmss.climbs (suite := suite) (proves.meets member) _ fun level h => ?_)
  have cell (i : Nat) (hi : i < 3 := by omega) :
      row.col (25 + i + 3 * level) = (turn slot level).getD i 0 := by
    rw [List.getD_eq_getElem?_getD, ← slotTweaks_turn slot h hi, copied _]
    exact congrArg row.col (by omega)
  rw [eval_col, cell 0, cell 1, cell 2]
  rfl

end Formal
