import Formal.Facts.Unbroken

/-! What a required `Seat` means. -/

namespace Formal
open Tables
variable {suite : Suite} {H : Hashes} {statement : Statement} {trace : Trace}

theorem Statement.IsWellFormed.depth_le (wellFormed : statement.IsWellFormed) :
    statement.committee.depth ≤ 20 := by
  have := wellFormed.1
  rw [Committee.depth]
  split
  · omega
  · exact (Nat.log2_lt (by omega)).2 (by omega)

theorem mem_inputs_of_committee {height index : Nat} {input : List F}
    (low : height ≤ statement.committee.depth) (small : index < statement.committee.length)
    (h : statement.committee.input H height index = some input) : input ∈ statement.inputs H :=
  List.mem_append_left _ <| List.mem_append_left _ <|
    List.mem_flatMap.2 ⟨height, List.mem_range.2 (by omega),
      List.mem_filterMap.2 ⟨index, by simpa, h⟩⟩

/-- A node above the root would need one above it, and so on through more rows than there are. -/
theorem Trace.Proves.nothing_above_root (proves : trace.Proves suite H statement) {row : Row}
    (member : row ∈ trace.rows .roster) (active : row.eval Roster.active = 1) :
    row.eval Roster.depth + 1 ≠ 0 := fun above => by
  have each (k : Nat) (h : k < 2 ^ 18 + 1) :
      ∃ row ∈ trace.rows .roster, row.eval Roster.active = 1 ∧ row.eval Roster.depth + 1 + k =
        0 := by
    induction k with
    | zero => exact ⟨row, member, active, by rw [above]; rfl⟩
    | succ k ih =>
      obtain ⟨row, member, active, depth⟩ := ih (by omega)
      obtain ⟨parent, member, same | ⟨active, _, _, same⟩⟩ :=
        proves.provider (Roster.premise (Trace.requires member) active)
      · rw [(Fact.seat.inj same).1] at depth
        have := cast_inj (a := 1 + k) (b := 0) ((cast_add 1 k).trans depth)
        omega
      · refine ⟨parent, member, active, ?_⟩
        rw [← depth, (Fact.seat.inj same).1, Nat.add_comm k, cast_add]
        exact (Lean.Grind.Semiring.add_assoc ..).symm
  have := pigeonhole
    (items := trace.rows .roster) (fun row => (0 - (row.eval Roster.depth + 1)).val)
    fun k (h : k < 2 ^ 18 + 1) => by
      obtain ⟨row, member, -, depth⟩ := each k h
      refine ⟨row, member, ?_⟩
      rw [← depth, Lean.Grind.Semiring.add_comm _ (k : F), Lean.Grind.AddCommGroup.add_sub_cancel,
        val_cast]
      omega
  have := proves.length_le .roster
  omega

/-- A required node is the tree's own, if a member is below it. -/
theorem Unbroken.seat (unbroken : Unbroken suite H statement trace) {depth height : Nat} {index : F}
    {digest : Digest} (levels : depth + height = statement.committee.depth)
    (required : trace.Required (.seat depth index digest)) :
    ∃ place < 2 ^ depth, index = (place : Nat) ∧
      (place * 2 ^ height < statement.committee.length → digest =
        statement.committee.node H height place) := by
  have shallow := unbroken.wellFormed.depth_le
  induction depth generalizing height index digest with
  | zero =>
    obtain ⟨row, member, same | ⟨active, _, _, same⟩⟩ := unbroken.provider required
    · obtain ⟨-, rfl, rfl⟩ := Fact.seat.inj same
      refine ⟨0, by decide, rfl, fun _ => ?_⟩
      simp [Trace.pub_eq member, unbroken.publics, Committee.root, ← levels]
    · exact absurd (Fact.seat.inj same).1.symm (unbroken.nothing_above_root member active)
  | succ depth ih =>
    obtain ⟨row, member, same | ⟨active, side, isSide, same⟩⟩ := unbroken.provider required
    · have := cast_inj (b := 0) (Fact.seat.inj same).1
      omega
    obtain ⟨below, rfl, rfl⟩ := Fact.seat.inj same
    have own : row.eval Roster.depth = depth :=
      Lean.Grind.AddCommGroup.add_left_inj 1 |>.1 (below.symm.trans (cast_add depth 1))
    have opened := Roster.premise (Trace.requires member) active
    rw [Fact.map, own] at opened
    obtain ⟨parent, _, number, node⟩ := ih (height := height + 1) (by omega) opened
    refine ⟨2 * parent + side,
      by omega, by rw [eval_add, eval_scale, number, cast_add, cast_mul]; rfl,
      fun populated => ?_⟩
    have above : parent * 2 ^ (height + 1) < statement.committee.length := by
      rw [Nat.pow_succ, Nat.mul_comm _ 2, ← Nat.mul_assoc]
      exact Nat.lt_of_le_of_lt (Nat.mul_le_mul_right _ (by omega)) populated
    have small : parent < statement.committee.length :=
      Nat.lt_of_le_of_lt (Nat.le_mul_of_pos_right _ (Nat.two_pow_pos _)) above
    have input : statement.committee.input H (height + 1) parent = some _ := if_pos above
    have same := unbroken.same_input (mem_inputs_of_committee (by omega) small input) member
        (Roster.hashes (suite := suite))
      (by rw [node above, Committee.node, input]; rfl)
    have children := pad_inj same (by simp [Roster.input]) (by simp)
    simp only [Roster.input, List.map_append, List.map_cons, List.cons_append, List.nil_append,
      List.cons.injEq, eval_toList, toList_append_inj, Vector.toList_inj] at children
    obtain rfl | rfl : side = 0 ∨ side = 1 := by omega
    · exact children.2.2.2.1.symm
    · exact children.2.2.2.2.symm

end Formal
