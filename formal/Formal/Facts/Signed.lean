import Formal.Facts.Bpqs
import Formal.Facts.Seat

/-! What a required `Signed` means. -/

namespace Formal
open Tables
variable {suite : Suite} {H : Hashes} {statement : Statement} {trace : Trace}

theorem Unbroken.signed (unbroken : Unbroken suite H statement trace) {vote : Vote F}
    {slot message member : Nat} {key : Key} (is : vote.Is trace slot message)
    (seated : statement.committee[member]? = some key)
      (required : trace.Required (.signed vote member)) :
    key.Accepts H slot message (trace.signature vote key) := by
  obtain ⟨row, listed, active, same⟩ := unbroken.provider required
  obtain ⟨rfl, index⟩ := Fact.signed.inj same
  obtain ⟨seat, reached⟩ := Signer.premises (Trace.requires listed) active
  have depth : row.eval (.cell (.pub 16)) = statement.committee.depth := by
    simp [Trace.pub_eq listed, unbroken.publics]
  rw [Fact.map, depth] at seat
  obtain ⟨place, small, number, leaf⟩ := unbroken.seat (height := 0) (Nat.add_zero _) seat
  have inCommittee := (List.getElem?_eq_some_iff.1 seated).1
  obtain rfl : member = place := by
    have := unbroken.wellFormed.1
    have := Nat.pow_le_pow_right (n := 2) (by decide) unbroken.wellFormed.depth_le
    exact cast_inj (index.trans number)
  have input : statement.committee.input H 0 member = some _ := congrArg (Option.map _) seated
  have same := unbroken.same_input (mem_inputs_of_committee (Nat.zero_le _) inCommittee input)
      listed
    (Signer.hashes (suite := suite)) (by rw [leaf (by simpa), Committee.node, input]; rfl)
  have parts := pad_inj same (by simp [Signer.input]) (by simp)
  simp only [Signer.input, List.map_append, List.map_cons, List.cons_append, List.nil_append,
    List.cons.injEq, eval_toList, toList_append_inj, Vector.toList_inj] at parts
  obtain ⟨-, kind, root, par⟩ := parts
  simp only [Fact.map, eval_scale, eval_sub, ← kind, ← root, ← par] at reached
  obtain ⟨_ | _, _, _⟩ := key
  · exact ⟨rfl, unbroken.xmss_root is reached⟩
  · exact ⟨rfl, unbroken.bpqs_root is reached⟩

end Formal
