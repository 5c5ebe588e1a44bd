import Formal.Lemmas.Rules
import Formal.Spec.Statement

/-! Columns of bits as a number, and a list's step as an expression. -/

namespace Formal
variable {H : Hashes} {table : Table} {row : Row} {n start : Nat}

/-- The number whose `n` bits are in the columns from `start` on, the lowest first. -/
def binary : (n start : Nat) → Expr
  | 0, _ => 0
  | n + 1, start => col start + 2 • binary n (start + 1)

def Row.HasBits (row : Row) (n start : Nat) : Prop := ∀ i < n, IsBit (row.col (start + i))

theorem Row.Meets.bits (meets : row.Meets H table)
    (has : table.HasEach n fun i => .bit (Formal.col (start + i))) : row.HasBits n start :=
  fun _ h => (meets.each has h).isBit

theorem ofBits_lt (bits : List Bool) : ofBits bits < 2 ^ bits.length := by
  induction bits with
  | nil => decide
  | cons bit bits ih => cases bit <;> simp [ofBits] <;> omega

theorem ofBits_inj {a b : List Bool} (same : a.length = b.length) (h : ofBits a = ofBits b) :
    a = b := by
  induction a generalizing b with
  | nil => simp_all [eq_comm (a := 0)]
  | cons x a ih =>
    obtain _ | ⟨y, b⟩ := b
    · contradiction
    · have := @ih b (by simpa using same)
      cases x <;> cases y <;> simp [ofBits] at h <;> grind

theorem Row.HasBits.binary_eq (bits : row.HasBits n start) :
    row.eval (binary n start) = ofBits ((List.range n).map fun i => row.col (start + i) = 1) := by
  induction n generalizing start with
  | zero => rfl
  | succ n ih =>
    have higher := @ih (start + 1) fun i h => by
      rw [Nat.add_right_comm]; exact bits (i + 1) (by omega)
    have lowest : row.col start = (decide (row.col start = 1)).toNat := by
      rcases (bits 0 (by omega) : IsBit (row.col start)) with h | h <;>
        rw [show row.col start = _ from h] <;> rfl
    simp only [binary, eval_add, eval_scale, eval_col, higher, List.range_succ_eq_map,
      List.map_cons,
      List.map_map, ofBits, cast_add, cast_mul, Nat.add_zero, ← lowest, Function.comp_def,
      Nat.add_right_comm start 1]
    rfl

theorem Row.HasBits.binary_lt (bits : row.HasBits n start) :
    ∃ value < 2 ^ n, row.eval (binary n start) = (value : Nat) :=
  ⟨_, by simpa using ofBits_lt ((List.range n).map fun i => row.col (start + i) = 1),
    bits.binary_eq⟩

def stepOf (tag : Expr) (entry : List Expr) (before : Vector Expr 8) : List Expr :=
  tag :: (vec 15 (entry.getD · 0)).toList ++ before.toList

@[simp] theorem eval_stepOf {tag : Expr} {entry : List Expr} {before : Vector Expr 8} :
    (stepOf tag entry before).map row.eval =
      step (row.eval tag) (entry.map row.eval) (before.map row.eval) := by
  simp only [stepOf, step, pad, List.map_cons, List.map_append, eval_toList, vec_map, eval_getD]

theorem step_inj {tag : F} {a b : List F} {d e : Digest}
    (h : pad 24 (step tag a d) = pad 24 (step tag b e)) :
    pad 15 a = pad 15 b ∧ d = e := by
  simpa [step, toList_append_inj, Vector.toList_inj] using pad_inj h (by simp [step])
    (by simp [step])

end Formal
