import Formal.Fact
import Formal.Generated.Xmss

/-! An XMSS row climbs from a leaf to a root. -/

namespace Formal.Tables.Xmss
variable {suite : Suite} {H : Hashes} {row : Row} {required : Fact F → Prop}
open Generated.Xmss (table)

abbrev active := col 0
abbrev par := cols 5 13
abbrev isRight (level : Nat) := col (27 + 3 * level)
abbrev left (level : Nat) := 129 + 16 * level
abbrev right (level : Nat) := 137 + 16 * level

def input (level : Nat) : List Expr :=
  par.toList ++ [col (25 + 3 * level), col (26 + 3 * level)] ++ (cols 8 (left level)).toList ++
    (cols 8 (right level)).toList

/-- The path's node at a level. -/
def node : (level : Nat) → Vector Expr 8
  | 0 => cols 8 121
  | level + 1 => compressed (.wide level) (input level)

abbrev tweaks : Fact Expr := .tweaks (col 12) (cols 103 18).toList
abbrev signed : Fact Expr :=
  .oneTime ⟨col 18, col 19, 0, col 20, col 21, col 22, col 23, col 24⟩ (cols 9 1) par (node 0)
abbrev reached : Fact Expr := .reached (voteAt 1) par 3 0 32 (node 32)

def sends : Sends := [(active, tweaks), (active, signed), (0 - active, reached)]

theorem sendsOnly : (table suite).SendsOnly sends := by look_up suite

abbrev Provides (row : Row) (fact : Fact F) : Prop :=
  row.eval active = 1 ∧ fact = reached.map row.eval

theorem providesOnly (meets : row.Meets H (table suite)) :
    row.ProvidesOnly sends (Provides row) := by
  have bit := (meets.one (rule := .bit active) (by look_up suite)).isBit
  simp only [Row.ProvidesOnly, sends, List.forall_mem_cons]
  exact ⟨(absurd bit ·), (absurd bit ·), fun h => ⟨bit.eq_one h, rfl⟩, by simp⟩

theorem premises (requires : row.Requires sends required) (isActive : row.eval active = 1) :
    required (tweaks.map row.eval) ∧ required (signed.map row.eval) :=
  ⟨requires (active, tweaks) (by simp [sends]) isActive,
    requires (active, signed) (by simp [sends]) isActive⟩

/-- At each level, the node that the path does not come from. -/
def siblings (row : Row) : Vector Digest 32 :=
  vec 32 fun level => row.cols 8 (if row.eval (isRight level) = 1 then left level else right level)

theorem climbs (meets : row.Meets H (table suite)) {slot : Nat} (wots : Wots)
    (turns : ∀ level < 32, turn slot level =
      [row.col (25 + 3 * level), row.col (26 + 3 * level), row.eval (isRight level)]) :
    (List.range 32).foldl (Formal.Xmss.climb H (row.cols 5 13) slot ⟨wots, siblings row⟩)
      ((node 0).map row.eval) = (node 32).map row.eval := by
  refine foldl_range _ (fun level => (node level).map row.eval) fun level h => ?_
  have hashes : ∀ level ∈ List.range 32, takes (table suite).wideInputs 24 level (input level) := by
    look_up suite
  have picks (i : Nat) (hi : i < 8) := meets.grid (m := 32) (n := 8)
    (rule := fun level i => ⟨isRight level, col (right level + i) - col (left level + i),
      element (node level) i - col (left level + i)⟩) (by look_up suite) h hi
  simp only [Row.Obeys, eval_sub, eval_col] at picks
  have turn := turns level h
  simp only [Formal.turn, tweak, List.cons_append, List.nil_append, List.cons.injEq, eval_col]
    at turn
  obtain ⟨low, high, direction, -⟩ := turn
  rw [node, meets.c24 (hashes level (by simpa))]
  simp only [Formal.Xmss.climb, siblings, vec_getElem! _ h, Hashes.node, tweak, low, high, eval_col]
  rcases Nat.mod_two_eq_zero_or_one (slot / 2 ^ level) with side | side <;> rw [side] at direction
  · have : (node level).map row.eval = row.cols 8 (left level) :=
      eval_digest _ ▸ vec_inj.2 fun i hi => by grind
    simp [side, ← direction, this, input]
  · have : (node level).map row.eval = row.cols 8 (right level) :=
      eval_digest _ ▸ vec_inj.2 fun i hi => by grind
    simp [side, ← direction, this, input]

end Formal.Tables.Xmss
