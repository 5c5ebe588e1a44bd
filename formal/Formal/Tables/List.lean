import Formal.Fact
import Formal.Generated.List
import Formal.Lemmas.Bits

/-! A list row adds one record to the statement's digest. -/

namespace Formal.Tables.List
variable {suite : Suite} {H : Hashes} {row : Row} {required : Fact F → Prop}
open Generated.List (table)

abbrev active := col 0
abbrev continues := col 1
abbrev following := col 2
abbrev before := cols 8 3
abbrev record := (cols 10 12).toList

def input : List Expr := stepOf 260 record before

abbrev whole : Fact Expr := .prefix 0 (vec 8 fun i => .cell (.pub i))
abbrev shorter : Fact Expr := .prefix (following + 1) before
abbrev entry : Fact Expr := .entry 260 (col 11) record
abbrev longer : Fact Expr := .prefix following (compressed (.wide 0) input)

def sends : Sends :=
  [(.cell .isFirst, whole), (continues, shorter), (active, entry), (0 - active, longer)]

theorem sendsOnly : (table suite).SendsOnly sends := by look_up suite

theorem hashes : takes (table suite).wideInputs 24 0 input := by look_up suite

def Provides (row : Row) (fact : Fact F) : Prop := row.eval active = 1 ∧ fact = longer.map row.eval

theorem providesOnly (meets : row.Meets H (table suite)) :
    row.ProvidesOnly sends (Provides row) := by
  have isActive := (meets.one (rule := .bit active) (by look_up suite)).isBit
  have goesOn := (meets.one (rule := .bit continues) (by look_up suite)).isBit
  have first : IsBit (row.eval (.cell .isFirst)) := by simp [IsBit]; omega
  simp only [Row.ProvidesOnly, sends, List.forall_mem_cons]
  exact ⟨(absurd first ·), (absurd goesOn ·), (absurd isActive ·), fun h =>
    ⟨isActive.eq_one h, rfl⟩,
    by simp⟩

theorem whole_required (requires : row.Requires sends required) (isFirst : row.number = 0) :
    required (whole.map row.eval) :=
  requires (.cell .isFirst, whole) (by simp [sends]) (by simp [isFirst])

theorem entry_required (requires : row.Requires sends required) (isActive : row.eval active = 1) :
    required (entry.map row.eval) :=
  requires (active, entry) (by simp [sends]) isActive

theorem shorter_required (meets : row.Meets H (table suite))
    (requires : row.Requires sends required)
    (isActive : row.eval active = 1) (nonzero : row.cols 8 3 ≠ pad 8 []) :
    required (shorter.map row.eval) := by
  refine requires (continues, shorter) (by simp [sends]) (Decidable.byContradiction fun stops => ?_)
  refine nonzero (vec_inj.2 fun i h => ?_)
  have := mul_eq_zero <|
    meets.each (n := 8) (rule := fun i => ⟨active - continues, col (3 + i), 0⟩) (by look_up suite) h
  simp at *
  grind

end Formal.Tables.List
