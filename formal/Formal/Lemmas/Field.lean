import Formal.Spec.Hashes

/-! Small integers as elements, and that `F` has no zero divisors. -/

namespace Formal
open Lean.Grind

theorem p_eq : p = 2130706433 := rfl

theorem cast_add (a b : Nat) : ((a + b : Nat) : F) = a + b := Semiring.natCast_add a b
theorem cast_mul (a b : Nat) : ((a * b : Nat) : F) = a * b := Semiring.natCast_mul a b
theorem cast_literal (n : Nat) : ((no_index (OfNat.ofNat n) : Nat) : F) = OfNat.ofNat n := rfl
theorem val_cast (n : Nat) : (n : F).val = n % 2130706433 := rfl

@[simp] theorem zero_mul (x : F) : 0 * x = 0 := Semiring.zero_mul x
@[simp] theorem one_mul (x : F) : 1 * x = x := Semiring.one_mul x
theorem zero_ne_one : (0 : F) ≠ 1 := by decide
@[simp] theorem sub_eq_zero {a b : F} : a - b = 0 ↔ a = b := AddCommGroup.sub_eq_zero_iff
@[simp] theorem p_ne_one : p ≠ 1 := by decide

theorem cast_val (x : F) : (x.val : F) = x := Fin.ext (Nat.mod_eq_of_lt x.isLt)

theorem cast_eq_cast {a b : Nat} : (a : F) = b ↔ a % p = b % p := Fin.ext_iff

theorem cast_inj {a b : Nat} (equal : (a : F) = b) (ha : a < 2130706433 := by omega)
    (hb : b < 2130706433 := by omega) : a = b := by
  have := cast_eq_cast.1 equal
  rw [p_eq] at this
  omega

/-- Whether none of the `2 ^ depth` numbers from `start` on divides p. It halves the range, so
that the kernel recurses only `depth` deep. -/
noncomputable def noDivisor (depth : Nat) : (start : Nat) → Bool :=
  depth.rec (fun start => Nat.ble 1 (Nat.mod 2130706433 start))
    fun depth half start => (half start).rec false (half (Nat.add start (Nat.pow 2 depth)))

theorem noDivisor_spec {depth start d : Nat} (h : noDivisor depth start) (low : start ≤ d)
    (high : d < start + 2 ^ depth) : 2130706433 % d ≠ 0 := by
  induction depth generalizing start with
  | zero =>
    have : 1 ≤ 2130706433 % start := Nat.le_of_ble_eq_true h
    grind
  | succ depth ih =>
    have h : noDivisor depth start ∧ noDivisor depth (start + 2 ^ depth) := by
      change Bool.rec false (noDivisor depth (start + 2 ^ depth)) (noDivisor depth start) =
        true at h
      cases first : noDivisor depth start <;> simp_all
    by_cases first : d < start + 2 ^ depth
    · exact ih h.1 low first
    · exact ih h.2 (by omega) (by omega)

theorem p_prime {d : Nat} (divides : d ∣ p) : d = 1 ∨ d = p := by
  obtain ⟨e, product⟩ := divides
  have none : noDivisor 16 2 := by decide +kernel
  have small (a b : Nat) (h : 2130706433 = a * b) (le : a ≤ b) : a = 1 := by
    have := @noDivisor_spec 16 2 a none
    have : 2130706433 % a = 0 := h ▸ Nat.mul_mod_right a b
    have : 65538 ≤ a → 65538 * 65538 ≤ a * b := fun h => Nat.mul_le_mul h (by omega)
    have : a ≠ 0 := by grind
    omega
  rcases Nat.le_total d e with le | le
  · exact .inl (small d e product le)
  · right
    rw [product, small e d (by rw [Nat.mul_comm]; exact product) le, Nat.mul_one]

theorem mul_eq_zero {a b : F} (zero : a * b = 0) : a = 0 ∨ b = 0 := by
  have divides : p ∣ a.val * b.val := Nat.dvd_of_mod_eq_zero (congrArg Fin.val zero)
  have isZero (x : F) (h : p ∣ x.val) : x = 0 := Fin.ext (Nat.eq_zero_of_dvd_of_lt h x.isLt)
  rcases p_prime (Nat.gcd_dvd_left p a.val) with coprime | whole
  · exact .inr (isZero b (Nat.Coprime.dvd_of_dvd_mul_left coprime divides))
  · exact .inl (isZero a (Nat.gcd_eq_left_iff_dvd.1 whole))

def IsBit (x : F) : Prop := x = 0 ∨ x = 1

theorem isBit_of_square {x : F} (square : x * x = x) : IsBit x := by
  rcases @mul_eq_zero x (x - 1) (by grind) with h | h
  · exact .inl h
  · exact .inr (by grind)

theorem IsBit.val_le {x : F} (bit : IsBit x) : x.val ≤ 1 := by
  rcases bit with rfl | rfl <;> decide

/-- A count that is neither 0 nor 1 provides. The count `-flag` does so only if `flag` is 1. -/
theorem IsBit.eq_one {flag : F} (bit : IsBit flag) (provides : ¬ IsBit (0 - flag)) : flag = 1 := by
  rcases bit with rfl | rfl
  · exact absurd (.inl rfl) provides
  · rfl

theorem sum_cast {α : Type} (items : List α) (f : α → Nat) :
    (items.map fun item => (f item : F)).sum = ((items.map f).sum : Nat) := by
  induction items with
  | nil => rfl
  | cons item items ih => simp [ih, cast_add]

end Formal
