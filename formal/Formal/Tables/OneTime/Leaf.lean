import Formal.Generated.Circuit
import Formal.Tables.OneTime.Layout

/-! A one-time row's leaf is the sponge of its chains' ends. -/

namespace Formal.Tables.OneTime
variable {suite : Suite} {H : Hashes} {row : Row}

def absorbed : List Expr :=
  par.toList ++ [col 7, col 8] ++ (List.range 46).flatMap fun chain => (chainEnd chain).toList

def capacity (suite : Suite) : (block : Nat) → List Expr
  | 0 => suite.capacity.map .num
  | block + 1 => (cols 9 (2002 + 9 * block)).toList

def blockInput (suite : Suite) (block : Nat) : List Expr :=
  capacity suite block ++ (vec 15 ((absorbed.drop (15 * block)).getD · 0)).toList

theorem leaf_eq (meets : row.Meets H (Generated.OneTime.table suite))
    (starts : H.capacity.toList = suite.capacity.map Nat.cast) :
    H.sponge 25 (absorbed.map row.eval) = leaf.map row.eval := by
  have hashes : ∀ block ∈ List.range 25,
      takes (Generated.OneTime.table suite).wideInputs 24 (block + 1) (blockInput suite block) := by
    look_up suite
  let state : Nat → List F
    | 0 => H.capacity.toList
    | block + 1 => (H.wide (pad 24 ((blockInput suite block).map row.eval))).toList
  have output {block i : Nat} (h : block < 25) (hi : i < 17) :
      row.wide (block + 1) i = (state (block + 1)).getD i 0 :=
    meets.wide.output (hashes block (by simpa)) hi
  have handed (block : Nat) (h : block < 25) :
      (state block).take 9 = (capacity suite block).map row.eval := by
    obtain _ | block := block
    · simp [state, capacity, ← starts, Function.comp_def, List.take_of_length_le]
    · rw [capacity, eval_toList, eval_cols]
      refine List.ext_getElem (by simp [state]) fun i inside hi => ?_
      have hi : i < 9 := by simpa using hi
      have copied := (meets.grid (m := 24) (n := 9) (i := block) (by look_up suite) (by omega) hi
        (rule := fun block i =>
          .zero (col (2002 + 9 * block + i) - .cell (.wide (block + 1) i)))).isZero
      simp only [eval_sub, sub_eq_zero, eval_col, eval_cell, Row.cell] at copied
      simp [Row.cols, copied, output (block := block) (i := i) (by omega) (by omega), state,
        show i < 24 by omega]
  rw [Hashes.sponge, show H.capacity.toList = state 0 from rfl, foldl_range _ state, vec_map]
  · exact vec_inj.2 fun i h => by simp [output (block := 24) (i := 9 + i) (by omega) (by omega)]
  · intro block h
    rw [handed block h]
    simp only [state, blockInput, List.map_append, eval_toList, vec_map, eval_getD,
      List.map_drop, pad]

end Formal.Tables.OneTime
