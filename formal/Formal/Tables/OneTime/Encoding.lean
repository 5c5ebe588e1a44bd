import Formal.Tables.OneTime.Layout

/-! A one-time row's digits are the codeword of its message. -/

namespace Formal.Tables.OneTime
variable {suite : Suite} {H : Hashes} {row : Row}
open Generated.OneTime (table)

theorem octal_le {low middle high : F} (a : IsBit low) (b : IsBit middle) (c : IsBit high) :
    (low + 2 * middle + 4 * high).val ≤ 7 := by
  rcases a with rfl | rfl <;> rcases b with rfl | rfl <;> rcases c with rfl | rfl <;> decide

theorem digits_le (meets : row.Meets H (table suite)) {chain : Nat} (h : chain < 48) :
    digits row chain ≤ 7 := by
  let bit (chain i : Nat) : Expr :=
    let high := if chain < 46 then 31 + 4 * chain else 77 + 3 * chain
    if i = 0 then digitOf chain - 2 • col high - 4 • col (high + 1) else col (high + (i - 1))
  have bits (i : Nat) (hi : i < 3) :=
    (meets.grid (m := 48) (n := 3) (rule := fun chain i => .bit (bit chain i))
    (by subst bit; look_up suite) h hi).isBit
  have whole : row.eval (digitOf chain) =
      row.eval (bit chain 0) + 2 * row.eval (bit chain 1) + 4 * row.eval (bit chain 2) := by
    simp [bit]
    grind
  rw [digits, whole]
  exact octal_le (bits 0 (by omega)) (bits 1 (by omega)) (bits 2 (by omega))

/-- `soFar`, as an integer. -/
def start (row : Row) : Nat → Nat
  | 0 => 0
  | chain + 1 => start row chain + (7 - digits row chain)

theorem start_mono {a b : Nat} (le : a ≤ b) : start row a ≤ start row b := by
  induction le with
  | refl => omega
  | step _ ih => rw [start]; omega

theorem start_add_digits (meets : row.Meets H (table suite)) {chain : Nat} (h : chain ≤ 46) :
    start row chain + ((List.range chain).map (digits row)).sum = 7 * chain := by
  induction chain with
  | zero => rfl
  | succ chain ih =>
    have := ih (by omega)
    have := digits_le meets (chain := chain) (by omega)
    simp [start, List.range_succ]
    omega

theorem soFar_eq (meets : row.Meets H (table suite)) {chain : Nat} (h : chain ≤ 46) :
    row.eval (soFar chain) = start row chain := by
  induction chain with
  | zero => rfl
  | succ chain ih =>
    have digit : (digits row chain : F) = 7 - (row.eval (soFar (chain + 1)) - start row chain) := by
      rw [digits, cast_val, digitOf, if_pos (by omega), ← ih (by omega)]
      rfl
    have : ((7 - digits row chain : Nat) : F) + digits row chain = 7 := by
      rw [← cast_add, Nat.sub_add_cancel (digits_le meets (by omega))]
      rfl
    rw [start, cast_add]
    generalize ((7 - digits row chain : Nat) : F) = steps, (digits row chain : F) = d,
      (start row chain : F) = s at *
    grind

theorem start_last (meets : row.Meets H (table suite)) : start row 46 = 122 := by
  have target := (meets.one (rule := .zero (soFar 46 - 122)) (by look_up suite)).isZero
  rw [eval_sub, sub_eq_zero, soFar_eq meets (by omega)] at target
  have := start_add_digits meets (chain := 46) (by omega)
  exact cast_inj target

def messageInput : List Expr :=
  payload.toList ++ par.toList ++ [col 1, col 2] ++ rho.toList ++ [col 3]

def remainderWeight (i : Nat) : Nat := min (2 ^ i) 63

/-- Element `i` of the message hash is 127 times its digits' number, plus less than 127. -/
theorem hash_eq (meets : row.Meets H (table suite)) {i : Nat} (h : i < 6) :
    (H.c24 (messageInput.map row.eval))[i]!.val ≠ p - 1 ∧ ∀ j < 8,
      (H.c24 (messageInput.map row.eval))[i]!.val / 127 / 8 ^ j % 8 = digits row (8 * i + j) := by
  have sums := (meets.each (n := 6) (by look_up suite) h (rule := fun i => .zero
    (127 • ((List.range 8).map fun j => 8 ^ j • digitOf (8 * i + j)).sum +
      ((List.range 7).map fun j => remainderWeight j • col (220 + 7 * i + j)).sum -
      element (compressed (.wide 0) messageInput) i))).isZero
  let bit (j : Nat) := (row.col (220 + 7 * i + j)).val
  have bits (j : Nat) (hj : j < 7 := by omega) : bit j ≤ 1 := (meets.grid (m := 6) (n := 7)
    (rule := fun i j => .bit (col (220 + 7 * i + j))) (by look_up suite) h hj).isBit.val_le
  have integer : (H.c24 (messageInput.map row.eval))[i]! =
      ((127 * ((List.range 8).map fun j => 8 ^ j * digits row (8 * i + j)).sum +
        ((List.range 7).map fun j => remainderWeight j * bit j).sum : Nat) : F) := by
    rw [← meets.c24 (hash := 0) (by look_up suite), eval_digest, vec_getElem! _ (by omega),
      ← sub_eq_zero.1 sums]
    simp only [cast_add, cast_mul, ← sum_cast, digits, bit, cast_val, eval_add, eval_scale,
      eval_sum,
      List.map_map, Function.comp_def, eval_col]
  have le (j : Nat) (hj : j < 8 := by omega) := digits_le meets (chain := 8 * i + j) (by omega)
  have remainder : ((List.range 7).map fun j => remainderWeight j * bit j).sum < 127 := by
    have := bits 0; have := bits 1; have := bits 2; have := bits 3
    have := bits 4; have := bits 5; have := bits 6
    simp [List.range, List.range.loop, remainderWeight]
    omega
  have octal (d : Nat → Nat) (le : ∀ j < 8, d j ≤ 7) :
      ((List.range 8).map fun j => 8 ^ j * d j).sum < 8 ^ 8 ∧
        ∀ j < 8, ((List.range 8).map fun j => 8 ^ j * d j).sum / 8 ^ j % 8 = d j := by
    simp only [Nat.forall_lt_succ_right] at le ⊢
    simp [List.range, List.range.loop]
    omega
  obtain ⟨small, each⟩ := octal _ fun j hj => le j hj
  rw [integer, val_cast, show p - 1 = 2130706432 from rfl]
  generalize ((List.range 8).map fun j => 8 ^ j * digits row (8 * i + j)).sum = quotient,
    ((List.range 7).map fun j => remainderWeight j * bit j).sum = rest at *
  rw [Nat.mod_eq_of_lt (by omega), show (127 * quotient + rest) / 127 = quotient by omega]
  exact ⟨by omega, each⟩

theorem digit_eq (meets : row.Meets H (table suite)) {chain : Nat} (h : chain < 46) :
    digit (H.c24 (messageInput.map row.eval)) chain = digits row chain := by
  rw [digit, (hash_eq meets (by omega)).2 _ (by omega), Nat.div_add_mod]

theorem isCodeword (meets : row.Meets H (table suite)) :
    IsCodeword (H.c24 (messageInput.map row.eval)) := by
  refine ⟨fun i h => (hash_eq meets (List.mem_range.1 h)).1, ?_⟩
  rw [List.map_congr_left (g := digits row) fun chain h => digit_eq meets (List.mem_range.1 h)]
  have := start_add_digits meets (chain := 46) (by omega)
  have := start_last meets
  omega

end Formal.Tables.OneTime
