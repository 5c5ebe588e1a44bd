import Formal.Lemmas.Bits
import Formal.Tables.OneTime.Chains

/-! The flags `carried` say which steps' tweaks carry into their high digit. -/

namespace Formal.Tables.OneTime
variable {suite : Suite} {H : Hashes} {row : Row}
open Generated.OneTime (table)

theorem constant_between (f : Nat → F) {a b : Nat} (le : a ≤ b)
    (steady : ∀ i, a ≤ i → i < b → f (i + 1) = f i) : f b = f a := by
  induction le with
  | refl => rfl
  | step le ih => rw [steady _ le (by simp), ih fun i low high => steady i low (by simp; omega)]

/-- The steps' cells, between a first and a last mark. -/
def marked (first last : Expr) (cell : Nat → Expr) (mark : Nat) : Expr :=
  if mark = 0 then first else if mark ≤ 122 then cell (mark - 1) else last

abbrev placeAt := marked 0 11776 place
abbrev carriedAt := marked 0 1 carried

variable (meets : row.Meets H (table suite)) (closed : IsClosed row)
include meets closed

theorem marks_ascend {a b : Nat} (le : a ≤ b) :
    (row.eval (placeAt a)).val ≤ (row.eval (placeAt b)).val := by
  have first := @places_ascend suite H row (a - 1) meets closed
  have second := @places_ascend suite H row (b - 1) meets closed
  have : (row.eval 0).val = 0 := rfl
  have : (row.eval 11776).val = 11776 := rfl
  have : a = b ∨ a - 1 < b - 1 ∨ a = 0 := by omega
  simp only [placeAt, marked]
  generalize row.eval = eval at *
  grind

/-- The flags change only where the places pass the carry. -/
theorem passes {carry mark : Nat} (carryAt : row.col 6 = carry) (small : carry ≤ 11776)
    (h : mark < 123) (changes : row.eval (carriedAt (mark + 1)) ≠ row.eval (carriedAt mark)) :
    (row.eval (placeAt mark)).val < carry ∧ carry ≤ (row.eval (placeAt (mark + 1))).val := by
  have edge (column : Nat) (side : Nat → Expr) (has : (table suite).HasEach 123 fun mark =>
      ⟨carriedAt (mark + 1) - carriedAt mark, col column - side mark, 0⟩) :
      row.col column = row.eval (side mark) :=
    sub_eq_zero.1 ((mul_eq_zero (meets.each has h)).resolve_left (mt sub_eq_zero.1 changes))
  have before := edge 1604 placeAt (by look_up suite)
  have after := edge 1619 (placeAt <| · + 1) (by look_up suite)
  obtain ⟨below, _, belowEq⟩ := (meets.bits (n := 14) (start := 1605) (by look_up suite)).binary_lt
  obtain ⟨above, _, aboveEq⟩ := (meets.bits (n := 14) (start := 1620) (by look_up suite)).binary_lt
  have low := (meets.one
    (rule := .zero (col 6 - (col 1604 + 1 + binary 14 1605))) (by look_up suite)).isZero
  have high := (meets.one
    (rule := .zero (col 1619 - (col 6 + binary 14 1620))) (by look_up suite)).isZero
  simp only [eval_sub, sub_eq_zero, eval_add, eval_col, before, after, belowEq, aboveEq, carryAt]
    at low high
  have : (row.eval (placeAt mark)).val ≤ 11776 := marks_ascend meets closed (b := 123) (by omega)
  have : carry = (row.eval (placeAt mark)).val + 1 + below :=
    cast_inj (by rw [cast_add, cast_add, cast_val]; exact low)
  rw [high, ← cast_add, val_cast]
  omega

theorem carried_eq {carry step : Nat} (carryAt : row.col 6 = carry) (small : carry ≤ 11776)
    (h : step < 122) :
    row.eval (carried step) = if (row.eval (place step)).val < carry then 0 else 1 := by
  have own (first last : Expr) (cell : Nat → Expr) :
      cell step = marked first last cell (step + 1) := by
    rw [marked, if_neg (by omega), if_pos (by omega)]
    rfl
  rw [own 0 1 carried, own 0 11776 place]
  split <;> rename_i side
  · refine constant_between (row.eval <| carriedAt ·) (a := 0) (by omega) fun mark _ high => ?_
    refine Decidable.byContradiction fun changes => ?_
    have := passes meets closed carryAt small (by omega) changes
    have := marks_ascend meets closed (a := mark + 1) (b := step + 1) high
    simp only [placeAt] at *
    omega
  · refine (constant_between (row.eval <| carriedAt ·) (b := 123) (by omega) fun mark low high =>
      ?_).symm
    refine Decidable.byContradiction fun changes => ?_
    have := passes meets closed carryAt small high changes
    have := marks_ascend meets closed low
    simp only [placeAt] at *
    omega

/-- Each step is hashed under the tweak of its place. -/
theorem tweak_eq {use : Use} (tweaks : context.map row.eval = use.context) {step : Nat}
    (h : step < 122) :
    [row.eval (col 4 + 256 • place step), row.eval (col 5 + carried step)] =
      tweak (use.chainTweak + 256 * (row.eval (place step)).val) := by
  obtain ⟨-, -, -, low, high, carry, -⟩ := Context.mk.inj tweaks
  have small := (places_ascend meets closed h).2.1
  have digit : (use.chainTweak + 256 * (row.eval (place step)).val) / p =
      use.chainTweak / p + if (row.eval
        (place step)).val < carryAt use.chainTweak then 0 else 1 := by
    generalize (row.eval (place step)).val = own at small
    rw [carryAt, p_eq]
    split <;> omega
  rw [tweak, digit, eval_add, eval_add, low, high,
    carried_eq meets closed carry (Nat.min_le_right ..) h,
    cast_add, cast_add, cast_mul, cast_val]
  split <;> rfl

end Formal.Tables.OneTime
