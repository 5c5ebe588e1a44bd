import Formal.Tables.OneTime.Carry
import Formal.Tables.OneTime.Leaf

/-! The signature in a one-time row leads to the leaf that the row provides. -/

namespace Formal.Tables.OneTime
variable {suite : Suite} {H : Hashes} {row : Row} {use : Use}
variable (meets : row.Meets H (Generated.OneTime.table suite)) (closed : IsClosed row)
variable (tweaks : context.map row.eval = use.context)
include meets closed tweaks

theorem result_eq {chain i : Nat} (h : chain < 46) (inside : digits row chain + i < 7) :
    (result (start row chain + i)).map row.eval =
      H.c16 (((value (start row chain + i)).map row.eval).toList ++ (row.cols 5 18).toList ++
        tweak (use.chainTweak + chain * 2 ^ 16 + (digits row chain + 1 + i) * 2 ^ 8)) := by
  have hashes : ∀ step ∈ List.range 122,
      takes (Generated.OneTime.table suite).narrowInputs 16 step (stepInput step) := by
    look_up suite
  have before : start row chain + i < start row (chain + 1) := by rw [start]; omega
  have small : start row chain + i < 122 := Nat.lt_of_lt_of_le before (start_le meets h)
  rw [meets.c16 (hashes _ (by simpa)), stepInput, List.map_append, List.map_cons,
    List.map_singleton,
    tweak_eq meets closed tweaks small, place_eq meets closed h (by omega) before, val_cast,
    List.map_append, eval_toList, eval_toList, eval_cols (n := 5)]
  congr 3
  omega

theorem chainEnd_eq {chain : Nat} (h : chain < 46) :
    Formal.chainEnd H (row.cols 5 18) use chain (digits row chain) (signature row).values[chain]! =
      (chainEnd chain).map row.eval := by
  have length : start row (chain + 1) = start row chain + (7 - digits row chain) := rfl
  have le := digits_le meets (chain := chain) (by omega)
  let state (i : Nat) :=
    (if digits row chain + i = 7 then chainEnd chain else value (start row chain + i)).map row.eval
  have first : (signature row).values[chain]! = state 0 := by
    have := start_le meets (chain := chain) (by omega)
    rw [signature, vec_getElem! _ h, soFar_eq meets (by omega), val_cast,
      Nat.mod_eq_of_lt (by omega)]
    rfl
  rw [Formal.chainEnd, first, List.range'_eq_map_range, List.foldl_map, foldl_range _ state]
  · simp only [state, if_pos (Nat.add_sub_of_le le)]
  · intro i inside
    simp only [state, if_neg (show ¬ digits row chain + i = 7 by omega)]
    rw [← result_eq meets closed tweaks h (by omega)]
    split
    · exact (last_step meets closed h (by omega) (by omega)).2
    · exact (inner_step meets closed h (by omega) (by omega)).2.symm

theorem signature_leaf (starts : H.capacity.toList = suite.capacity.map Nat.cast) :
    (signature row).leaf H (par.map row.eval) use (payload.map row.eval) =
      some (leaf.map row.eval) := by
  obtain ⟨low, high, suffix, -, -, -, leafLow, leafHigh⟩ := Context.mk.inj tweaks
  simp only [eval_col] at low high suffix leafLow leafHigh
  have input : (payload.map row.eval).toList ++ (par.map row.eval).toList ++
      tweak use.messageTweak ++
      (signature row).rho.toList ++ [(use.messageSuffix : F)] = messageInput.map row.eval := by
    simp [messageInput, signature, tweak, low, high, suffix]
  simp only [Wots.leaf]
  rw [input, if_pos (isCodeword meets), ← leaf_eq meets starts, absorbed, List.map_append,
    List.map_flatMap, List.flatMap_def, List.flatMap_def]
  congr 3
  · simp [tweak, leafLow, leafHigh]
  · refine congrArg _ (List.map_congr_left fun chain h => ?_)
    have h := List.mem_range.1 h
    rw [digit_eq meets h, eval_cols, chainEnd_eq meets closed tweaks h, eval_toList]

end Formal.Tables.OneTime
