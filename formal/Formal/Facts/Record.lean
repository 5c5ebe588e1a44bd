import Formal.Facts.Unbroken
import Formal.Facts.Xmss

/-! From the statement's digest to its records, and from a record to its vote and its signers. -/

namespace Formal
open Tables
variable {suite : Suite} {H : Hashes} {statement : Statement} {trace : Trace} {claim : Claim}
variable {row : Row}

theorem length_slotFields (slot : Nat) : (slotFields slot).length = 105 := by
  simp [slotFields, slotTweaks, tweak, length_flatMap_range (f := turn slot) (k := 3) fun _ => rfl,
    -List.length_flatMap]

theorem mem_inputs_of_claim {input : List F} (made : claim ∈ statement.claims)
    (h : input ∈ claim.subjectInput H :: listInputs H 258 (slotBlocks claim.slot)) :
    input ∈ statement.inputs H :=
  List.mem_append_left _ <| List.mem_append_right _ <| List.mem_flatMap.2 ⟨claim, made, h⟩

namespace Unbroken
variable (unbroken : Unbroken suite H statement trace)
include unbroken

/-- Whoever requires the digest of the first records requires each of them. -/
theorem entries {count : Nat} {following : F} (le : count ≤ (statement.records H).length)
    (required : trace.Required
      (.prefix following (listDigest H 260 ((statement.records H).take count)))) :
    ∀ record ∈ (statement.records H).take count, ∃ rank, trace.Required
      (.entry 260 rank record) := by
  have own {n : Nat} (h : n < (statement.records H).length) : _ ∈ statement.inputs H :=
    List.mem_append_right _ (mem_listInputs h)
  induction count generalizing following with
  | zero => simp
  | succ count ih =>
    obtain ⟨row, member, active, same⟩ := unbroken.provider required
    have input := unbroken.same_input (own le) member (List.hashes (suite := suite))
      ((listDigest_take le).symm.trans (Fact.prefix.inj same).2)
    rw [List.input, eval_stepOf] at input
    obtain ⟨record, before⟩ := step_inj input
    have length : (statement.records H)[count].length = 10 := by
      obtain ⟨_, -, listed⟩ := List.mem_flatMap.1 (List.getElem_mem (l := statement.records H) le)
      obtain ⟨_, -, same⟩ := List.mem_map.1 listed
      simp [← same, Claim.record]
    rw [List.take_succ_eq_append_getElem le, List.forall_mem_append, List.forall_mem_singleton,
      pad_inj record (by simp [length]) (by omega)]
    refine ⟨?_, _, List.entry_required (Trace.requires member) active⟩
    obtain _ | count := count
    · simp
    refine ih (following := row.eval (List.following + 1)) (by omega) ?_
    rw [before]
    refine List.shorter_required (suite := suite) (unbroken.meets member) (Trace.requires member)
      active ?_
    rw [← eval_cols, ← before, listDigest_take (by omega)]
    exact unbroken.nonzero (own _)

theorem run_row {record : List F} (listed : record ∈ statement.records H) :
    ∃ row, trace.runRow record = some row ∧ row ∈ trace.rows .run ∧
      row.eval Run.active = 1 ∧ record = Run.record.map row.eval := by
  have first : trace.row .list 0 ∈ trace.rows .list :=
    List.mem_map_of_mem (List.mem_range.2 unbroken.has_list_row)
  have whole := List.whole_required (Trace.requires first) rfl
  simp only [Fact.map, vec_map, eval_cell, Row.cell, Trace.row, unbroken.publics] at whole
  obtain ⟨_, required⟩ := unbroken.entries (Nat.le_refl _) (by rwa [List.take_length]) record
    (by rwa [List.take_length])
  obtain ⟨row, member, active, same⟩ := unbroken.provider required
  exact find?_of_exists ⟨row, member, active, (Fact.entry.inj same).2.2⟩

/-- A slot row that reaches the digest of a claim's slot has that slot's fields. -/
theorem slot_fields (made : claim ∈ statement.claims) (member : row ∈ trace.rows .slot)
    (digest : listDigest H 258 (slotBlocks claim.slot) = (Slot.after 6).map row.eval) :
    slotFields claim.slot = (row.cols 105 0).toList := by
  have length : (slotBlocks claim.slot).length = 7 := rfl
  have blocks (last : Nat) (h : last < 7)
      (digest : listDigest H 258 ((slotBlocks claim.slot).take (last + 1)) =
        (Slot.after last).map row.eval) :
      ∀ i < 15 * (last + 1), (slotFields claim.slot).getD i 0 = row.col i := by
    induction last using Nat.strongRecOn with | _ last ih
    have input := unbroken.same_input
        (mem_inputs_of_claim made (.tail _ (mem_listInputs (length ▸ h))))
      member (Slot.hashes (suite := suite) last (by simpa)) ((listDigest_take _).symm.trans digest)
    rw [Slot.input, eval_stepOf] at input
    obtain ⟨block, before⟩ := step_inj input
    intro i inside
    by_cases own : 15 * last ≤ i
    · have small : i - 15 * last < 15 := by omega
      simpa [slotBlocks, pad, Row.cols, small, Nat.add_sub_of_le own] using vec_inj.1 block _ small
    · obtain _ | last := last
      · omega
      · exact ih last (by omega) (by omega)
          (before.trans (Slot.linked (suite := suite) (unbroken.meets member) (by omega)).symm) i
            (by omega)
  refine List.ext_getElem (by simp [length_slotFields]) fun i h small => ?_
  simpa [Row.cols, h] using
    blocks 6 (by omega) (by rwa [List.take_of_length_le (by omega)]) i (by simpa using small)

theorem vote_is (made : claim ∈ statement.claims) (member : row ∈ trace.rows .run)
    (active : row.eval Run.active = 1)
    (subject : H.c24 (claim.subjectInput H) = (compressed (.wide 0) Run.input).map row.eval) :
    (row.vote 1).Is trace claim.slot claim.message := by
  have input := unbroken.same_input (mem_inputs_of_claim made (.head _)) member
      (Run.hashes (suite := suite)) subject
  rw [Run.input, eval_stepOf] at input
  obtain ⟨message, slotDigest⟩ := step_inj input
  obtain ⟨slot, listed, same | wrong⟩ :=
    unbroken.provider (Run.slot_required (Trace.requires member) active)
  case inr => cases wrong
  obtain ⟨number, low, high, digest⟩ := Fact.slot.inj same
  have fields : _ = slot.col 0 :: slot.col 1 :: (slot.cols 103 2).toList :=
    unbroken.slot_fields made listed (slotDigest.trans digest)
  simp only [slotFields, List.cons.injEq] at fields
  refine ⟨?_, low.trans fields.1.symm, high.trans fields.2.1.symm, fun tweaks required => ?_⟩
  · simpa [Vector.toList_inj, Row.vote] using (pad_inj message (by simp) (by simp)).symm
  · obtain ⟨other, also, wrong | same⟩ := unbroken.provider required
    · cases wrong
    obtain ⟨number', rfl⟩ := Fact.tweaks.inj same
    obtain rfl := unbroken.row_eq listed also (number.symm.trans number')
    simp [fields.2.2]

/-- Each signer has a run row with the claim's vote, which requires that the signer signed it. -/
theorem signer {member : Nat} (made : claim ∈ statement.claims) (signs : member ∈ claim.signers) :
    ∃ row, trace.runRow (claim.record H (member / 30)) = some row ∧
      (row.vote 1).Is trace claim.slot claim.message ∧
        trace.Required (.signed (row.vote 1) member) := by
  obtain ⟨row, found, listed, active, record⟩ :=
    unbroken.run_row (record := claim.record H (member / 30)) <|
    List.mem_flatMap.2 ⟨claim, made,
      List.mem_map_of_mem (List.mem_eraseDups.2 (List.mem_map_of_mem signs))⟩
  simp only [Claim.record, Run.record, List.map_append, eval_toList, toList_append_inj,
    List.map_cons,
    List.cons.injEq, (Run.bits (suite := suite) (unbroken.meets listed)).binary_eq] at record
  obtain ⟨subject, run, bits, -⟩ := record
  have small (bit : Nat → Bool) : ofBits ((List.range 30).map bit) < 2130706433 :=
    Nat.lt_trans (ofBits_lt _) (by simp)
  have offset : member % 30 < 30 := by omega
  have set := List.map_inj_left.1 (ofBits_inj (by simp) (cast_inj bits (small _) (small _))) _
    (List.mem_range.2 offset)
  rw [Nat.div_add_mod, decide_eq_decide] at set
  have required := Run.signed_required (Trace.requires listed) offset (set.1 signs)
  rw [Fact.map, eval_vote, eval_add, eval_scale, ← run, eval_num, ← cast_mul, ← cast_add,
    Nat.div_add_mod] at required
  exact ⟨row, found, unbroken.vote_is made listed active subject, required⟩

end Unbroken
end Formal
