import Formal.Tables.OneTime.Encoding

/-! The bus `Hashed` puts a row's steps in the order of its chains. -/

namespace Formal.Tables.OneTime
variable {suite : Suite} {H : Hashes} {row : Row} {chain step : Nat}
open Generated.OneTime (table)

/-- A `Hashed` fact that the row sends is sent again by the same row, with another count. -/
def IsClosed (row : Row) : Prop :=
  ∀ message ∈ sends, row.eval message.1 ≠ 0 → message ≠ (0 - col 0, signed) →
    ∃ other ∈ sends, other.2.map row.eval = message.2.map row.eval ∧
      row.eval other.1 ≠ 0 ∧ row.eval other.1 ≠ row.eval message.1

variable (meets : row.Meets H (table suite)) (closed : IsClosed row)
include meets

theorem start_le (h : chain ≤ 46) : start row chain ≤ 122 := start_last meets ▸ start_mono h

include closed

/-- A chain's last step leads to position 7, and gives its end. -/
theorem last_step (h : chain < 46) (inside : start row chain ≤ step)
    (last : step + 1 = start row (chain + 1)) :
    row.eval (place step) = (256 * chain + 7 : Nat) ∧
      (result step).map row.eval = (chainEnd chain).map row.eval := by
  have bound := start_le meets (chain := chain + 1) h
  have hashed : row.eval (isHashed chain) = 1 := by
    have free := meets.each (n := 46) (by look_up suite) h
      (rule := fun chain => ⟨1 - isHashed chain, soFar (chain + 1) - soFar chain, 0⟩)
    rcases mul_eq_zero free with one | none
    · exact (sub_eq_zero.1 one).symm
    · rw [eval_sub, sub_eq_zero, soFar_eq meets (chain := chain + 1) h, soFar_eq meets (by omega)]
        at none
      have := cast_inj none
      omega
  obtain ⟨other, sent, same, nonzero, differs⟩ := closed (isHashed chain, ended chain)
    (mem_sends.2 (.inr (.inl ⟨chain, h, rfl⟩))) (hashed ▸ zero_ne_one.symm) (by simp)
  rcases providesOnly meets other sent
    (by rw [hashed] at differs; exact not_or.2 ⟨nonzero, differs⟩)
    with wrong | ⟨giver, small, gives⟩
  · cases same.symm.trans wrong
  · obtain ⟨-, steps, place, value⟩ := Fact.hashed.inj (gives.symm.trans same)
    rw [soFar_eq meets (chain := chain + 1) h] at steps
    obtain rfl : giver = step := by have := cast_inj steps; omega
    exact ⟨place, value⟩

/-- Any other step's result can go only to the step after it. -/
theorem inner_step (h : chain < 46) (inside : start row chain ≤ step)
    (inner : step + 1 < start row (chain + 1)) :
    row.eval (place (step + 1)) - 1 = row.eval (place step) ∧
      (value (step + 1)).map row.eval = (result step).map row.eval := by
  have bound := start_le meets (chain := chain + 1) h
  obtain ⟨other, sent, same, -, differs⟩ := closed (0 - 1, given step)
    (mem_sends.2 (.inl ⟨step, by omega, .inr rfl⟩)) (show (0 - 1 : F) ≠ 0 by decide) (by simp)
  rcases mem_sends.1 sent with ⟨taker, small, rfl | rfl⟩ | ⟨taker, small, rfl⟩ | rfl
  · obtain ⟨-, steps, place, value⟩ := Fact.hashed.inj same
    obtain rfl : taker = step + 1 := cast_inj steps
    exact ⟨place, value⟩
  · contradiction
  · obtain ⟨-, steps, -⟩ := Fact.hashed.inj same
    rw [soFar_eq meets (chain := taker + 1) small] at steps
    have := start_le meets (chain := taker + 1) small
    have := cast_inj steps
    have := @start_mono row (taker + 1) chain
    have := @start_mono row (chain + 1) (taker + 1)
    omega
  · cases same

theorem place_eq (h : chain < 46) (inside : start row chain ≤ step)
    (before : step < start row (chain + 1)) :
    row.eval (place step) =
      (256 * chain + digits row chain + (step - start row chain) + 1 : Nat) := by
  have length : start row (chain + 1) = start row chain + (7 - digits row chain) := rfl
  obtain ⟨later, count⟩ : ∃ later, step + later + 1 = start row (chain + 1) :=
    ⟨start row (chain + 1) - step - 1, by omega⟩
  induction later generalizing step with
  | zero =>
    rw [(last_step meets closed h inside count).1]
    congr 1
    omega
  | succ later ih =>
    rw [← (inner_step meets closed h inside (by omega)).1, ih (by omega) (by omega) (by omega),
      cast_add _ 1]
    refine (Lean.Grind.AddCommGroup.add_sub_cancel).trans (congrArg _ (by omega))

omit meets closed in
theorem chain_of_step (before : step < start row chain) :
    ∃ own < chain, start row own ≤ step ∧ step < start row (own + 1) := by
  induction chain with
  | zero => simp [start] at before
  | succ chain ih => by_cases earlier : step < start row chain <;> grind

/-- As integers, the places ascend, and lie on the 46 chains. -/
theorem places_ascend (h : step < 122) :
    0 < (row.eval (place step)).val ∧ (row.eval (place step)).val < 11776 ∧
      ∀ earlier < step, (row.eval (place earlier)).val < (row.eval (place step)).val := by
  have length (chain : Nat) : start row (chain + 1) = start row chain + (7 - digits row chain) :=
    rfl
  obtain ⟨own, small, inside, before⟩ := chain_of_step (start_last meets ▸ h)
  have := length own
  rw [place_eq meets closed small inside before, val_cast, Nat.mod_eq_of_lt (by omega)]
  refine ⟨by omega, by omega, fun earlier lt => ?_⟩
  obtain ⟨other, small, inside, before⟩ :=
    chain_of_step (row := row) (step := earlier) (chain := own + 1) (by omega)
  have := length other
  rw [place_eq meets closed (by omega) inside before, val_cast, Nat.mod_eq_of_lt (by omega)]
  by_cases same : other = own
  · subst same
    omega
  · omega

end Formal.Tables.OneTime
