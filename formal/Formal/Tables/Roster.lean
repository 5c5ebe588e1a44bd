import Formal.Fact
import Formal.Generated.Roster

/-! A roster row opens one node of the committee's tree. -/

namespace Formal.Tables.Roster
variable {suite : Suite} {H : Hashes} {row : Row} {required : Fact F → Prop}
open Generated.Roster (table)

abbrev active := col 0
abbrev depth := col 1
abbrev index := col 2
abbrev child (side : Nat) := cols 8 (3 + 8 * side)
abbrev uses (side : Nat) := col (19 + side)

def input : List Expr := [257, depth, index] ++ (child 0).toList ++ (child 1).toList

abbrev root : Fact Expr := .seat 0 0 (vec 8 fun i => .cell (.pub (8 + i)))
abbrev opened : Fact Expr := .seat depth index (compressed (.wide 0) input)
abbrev seat (side : Nat) : Fact Expr := .seat (depth + 1) (2 • index + .num side) (child side)

def sends : Sends :=
  [(0 - col 21, root), (active, opened), (0 - uses 0, seat 0), (0 - uses 1, seat 1)]

theorem sendsOnly : (table suite).SendsOnly sends := by look_up suite

theorem hashes : takes (table suite).wideInputs 24 0 input := by look_up suite

def Provides (row : Row) (fact : Fact F) : Prop :=
  fact = root.map row.eval ∨ row.eval active = 1 ∧ ∃ side < 2, fact = (seat side).map row.eval

theorem providesOnly (meets : row.Meets H (table suite)) :
    row.ProvidesOnly sends (Provides row) := by
  have bit := (meets.one (rule := .bit active) (by look_up suite)).isBit
  have isActive (side : Nat) (h : side < 2) (used : ¬ IsBit (row.eval (0 - uses side))) :
      row.eval active = 1 := by
    have := meets.each (n := 2) (rule := fun side => ⟨1 - active, uses side, 0⟩) (by look_up suite)
        h
    simp only [Row.Obeys, IsBit, eval_sub, eval_literal] at *
    grind
  simp only [Row.ProvidesOnly, sends, List.forall_mem_cons]
  exact ⟨fun _ => .inl rfl, (absurd bit ·), fun h =>
    .inr ⟨isActive 0 (by omega) h, 0, by omega, rfl⟩,
    fun h => .inr ⟨isActive 1 (by omega) h, 1, by omega, rfl⟩, by simp⟩

theorem premise (requires : row.Requires sends required) (isActive : row.eval active = 1) :
    required (opened.map row.eval) :=
  requires (active, opened) (by simp [sends]) isActive

end Formal.Tables.Roster
