import Formal.Lemmas.Field
import Formal.Trace

/-! Fewer than p equal counts cannot add up to zero. -/

namespace Formal

theorem sum_of_two_values {counts : List F} {count : F} (each : ∀ c ∈ counts, c = 0 ∨ c = count) :
    counts.sum = (counts.count count : Nat) * count := by
  induction counts with
  | nil => exact (zero_mul count).symm
  | cons head tail ih =>
    rw [List.sum_cons, ih (List.forall_mem_cons.1 each).2, List.count_cons]
    split <;> rename_i same
    · rw [beq_iff_eq.1 same, cast_add, Lean.Grind.Semiring.right_distrib, cast_literal, one_mul,
        Lean.Grind.Semiring.add_comm]
    · simp [(each head (by simp)).resolve_right (by simpa using same)]

/-- So a message with a count other than 0 has a twin whose count is neither that nor 0. -/
theorem IsBalanced.twin {messages : List (F × Nat × List F)} (balanced : IsBalanced messages)
    (few : messages.length < 2130706433) {message : F × Nat × List F} (sent : message ∈ messages)
    (nonzero : message.1 ≠ 0) :
    ∃ other ∈ messages, other.2 = message.2 ∧ other.1 ≠ 0 ∧ other.1 ≠ message.1 := by
  refine Decidable.byContradiction fun alone => ?_
  have zero := balanced message sent
  generalize listed : (messages.filter (·.2 = message.2)).map (·.1) = counts at zero
  have each : ∀ c ∈ counts, c = 0 ∨ c = message.1 := by
    simp only [← listed, List.forall_mem_map, List.mem_filter, decide_eq_true_eq]
    exact fun other h => Decidable.byContradiction fun neither =>
      alone ⟨other, h.1, h.2, not_or.1 neither⟩
  have some : 0 < counts.count message.1 :=
    List.count_pos_iff.2 (listed ▸ List.mem_map_of_mem (List.mem_filter.2 ⟨sent, by simp⟩))
  have : counts.count message.1 ≤ counts.length := List.count_le_length
  have : counts.length ≤ messages.length := by simpa [← listed] using List.length_filter_le ..
  rw [sum_of_two_values each] at zero
  have := cast_inj (b := 0) ((mul_eq_zero zero).resolve_right nonzero)
  omega

end Formal
