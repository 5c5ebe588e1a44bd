import Formal.Facts.Xmss

/-! What `Reached` means at a BPQS address. -/

namespace Formal
open Tables
variable {suite : Suite} {H : Hashes} {statement : Statement} {trace : Trace} {row : Row}
variable {a : Address}

def Row.IsAt (row : Row) (a : Address) : Prop :=
  row.eval Bpqs.side = a.side ∧ row.col 26 = a.block ∧ row.eval Bpqs.position = a.position ∧
    a.side < 3 ∧ a.position < 256

/-- No BPQS tweak carries from one digit into the other. -/
theorem Row.IsAt.tweak (isAt : row.IsAt a) (tag : Nat) (small : tag < 2 ^ 17 := by omega) :
    (a.tweak tag : F) = tag + row.eval Bpqs.side + 4194304 * row.eval Bpqs.position ∧
      ((a.tweak tag / p : Nat) : F) = 256 * row.col 26 ∧ carryAt (a.tweak tag) = 11776 := by
  obtain ⟨side, block, position, _, _⟩ := isAt
  have low : tag + a.side + a.position * 2 ^ 22 < p := by rw [p_eq]; omega
  have remainder : a.tweak tag % p = tag + a.side + a.position * 2 ^ 22 := by
    rw [Address.tweak, Nat.add_mul_mod_self_right, Nat.mod_eq_of_lt low]
  refine ⟨?_, ?_, by rw [carryAt, remainder, p_eq]; omega⟩
  · rw [cast_eq_cast.2 (Nat.mod_mod ..).symm, remainder, Nat.mul_comm, cast_add, cast_add, cast_mul,
      side, position]
    rfl
  · rw [Address.tweak, Nat.add_mul_div_right _ _ (by decide), Nat.div_eq_of_lt low, Nat.zero_add,
      Nat.mul_comm, cast_mul, block]
    rfl

theorem Row.IsAt.node (isAt : row.IsAt a) (tag : Nat) (small : tag < 2 ^ 17 := by omega) :
    H.node (row.cols 5 19) (a.tweak tag) (row.cols 8 35) (row.cols 8 43) =
      Bpqs.hashed H row tag := by
  rw [Hashes.node, Formal.tweak, (isAt.tweak tag).1, (isAt.tweak tag).2.1, Bpqs.hashed]

theorem Row.IsAt.onMessage (isAt : row.IsAt a) {slot message : Nat}
    (is : (row.vote 7).Is trace slot message) :
    Bpqs.onMessage.map row.eval =
      .oneTime (Use.ofMessageKey a slot).context (limbs 9 message)
        (row.cols 5 19) (row.cols 8 35) := by
  have low : row.col 16 = _ := is.slotLow
  have high : row.col 17 = _ := is.slotHigh
  simp only [Use.context, Use.ofMessageKey, isAt.tweak 8, isAt.tweak 12,
    isAt.tweak (4 + slot % 2 ^ 8 * 2 ^ 8)]
  rw [Nat.mul_comm, cast_add, cast_mul, ← low, ← high, ← is.message]
  simp [Row.vote]

theorem Row.IsAt.onNextBlock (isAt : row.IsAt a) : Bpqs.onNextBlock.map row.eval =
    .oneTime (Use.ofFallbackKey a).context (pad 9 (row.cols 8 43).toList) (row.cols 5 19)
      (row.cols 8 35) := by
  simp only [Use.context, Use.ofFallbackKey, isAt.tweak 16, isAt.tweak 20, isAt.tweak 24, Fact.map,
    vec_map, eval_getD]
  simp [pad]

/-- The rows at or below an address. Each step down leaves one more behind. -/
def Trace.rowsFrom (trace : Trace) (a : Address) : Nat :=
  (trace.rows .bpqs).countP fun row =>
    256 * a.block + a.position ≤ 256 * (row.col 26).val + (row.eval Bpqs.position).val

def Address.fact (a : Address) (vote : Vote F) (par : Par) (node : Digest) : Fact F :=
  .reached vote par a.side a.block a.position node

namespace Trace.Proves
variable (proves : trace.Proves suite H statement) {vote : Vote F} {par : Par} {node : Digest}
include proves

theorem bpqs_row (required : trace.Required (a.fact vote par node)) (side : a.side < 3)
    (position : a.position ≤ 256) :
    ∃ row ∈ trace.rows .bpqs, trace.bpqsRow (a.fact vote par node) = some row ∧ row.IsAt a ∧
      Bpqs.Step H trace.Required row ∧ vote = row.vote 7 ∧ par = row.cols 5 19 ∧
        node = row.cols 8 51 := by
  obtain ⟨row, found, member, active, same⟩ := find?_of_exists
    (P := (Bpqs.Provides · (a.fact vote par node))) <|
    (proves.provider required).resolve_left fun ⟨row, _, _, same⟩ => by
      have := cast_inj (b := 3) (Fact.reached.inj same).2.2.1
      omega
  obtain ⟨vote, par, onSide, block, place, node⟩ := Fact.reached.inj same
  obtain ⟨value, _, bits⟩ := Bpqs.position_lt (suite := suite) (proves.meets member)
  have := cast_inj (place.trans bits)
  exact ⟨row, member, found, ⟨onSide.symm, block.symm, place.symm, side, by omega⟩,
    Bpqs.step (suite := suite) (proves.meets member) (Trace.requires member) active,
      vote.trans eval_vote,
    par.trans eval_cols, node.trans eval_cols⟩

theorem path_node {slot message rows : Nat} (is : vote.Is trace slot message)
    (required : trace.Required (a.fact vote par node)) (side : a.side < 3)
      (position : a.position ≤ 256)
    (enough : trace.rowsFrom a ≤ rows) (shallow : a.block + rows ≤ 2 ^ 18)
    (unpaired : 0 < a.side + a.block + a.position ∨
      ∀ row ∈ trace.bpqsRow (a.fact vote par node), row.col 5 ≠ 1 ∧ row.col 6 ≠ 1) :
    (trace.path rows (a.fact vote par node)).node H par slot message a = some node := by
  induction rows using Nat.strongRecOn generalizing a node with | _ rows ih
  obtain ⟨row, member, found, isAt, step, rfl, rfl, rfl⟩ := proves.bpqs_row required side position
  have ⟨onSide, block, place, _, _⟩ := isAt
  have fewer (b : Address) (later : 256 * a.block + a.position < 256 * b.block + b.position) :
      trace.rowsFrom b < rows := by
    refine Nat.lt_of_lt_of_le (countP_lt (fun _ => by simp; omega) member ?_) enough
    rw [block, place, val_cast, val_cast, Nat.mod_eq_of_lt (by omega), Nat.mod_eq_of_lt (by omega)]
    simpa
  have afterClimb := fewer { a with position := a.position + 1 } (by simp)
  have afterBlock := fewer { a with block := a.block + 1, position := 0 } (by simp; omega)
  obtain _ | rows := rows
  · omega
  have notAtTop (paired : row.col 5 = 1 ∨ row.col 6 = 1) : ¬ Bpqs.IsAtTop row := fun ⟨s, b, i⟩ => by
    have := cast_inj (b := 0) (onSide.symm.trans s)
    have := cast_inj (b := 0) (block.symm.trans b)
    have := cast_inj (b := 0) (place.symm.trans i)
    have := unpaired.resolve_left (by omega) row found
    exact paired.elim this.1 this.2
  have inRange : a.block < 2 ^ 22 ∧ a.position < 256 := by omega
  simp only [Bpqs.Step] at step
  rw [if_neg fun h => notAtTop (.inl h) (if_pos h ▸ step).1] at step
  rw [if_neg fun h => notAtTop (.inr h) (if_pos h ▸ step).1, isAt.onMessage is, isAt.onNextBlock]
    at step
  rw [Trace.path, found]
  simp only [Option.elim]
  rw [isAt.onMessage is, isAt.onNextBlock]
  split <;> rename_i rule <;> rw [eval_col] at rule <;> simp only [rule, if_true, if_false] at step
  · simp [Path.node, inRange, proves.wots_leaf step.1, step.2, isAt.node 28]
  split <;> rename_i rule <;> rw [eval_col] at rule <;> simp only [rule, if_true, if_false] at step
  · simp [Path.node, inRange, proves.wots_leaf step.1, step.2]
  split <;> rename_i rule <;> rw [eval_col] at rule <;> simp only [rule, if_true, if_false] at step
  · have inner : Bpqs.inner.map row.eval =
      .reached (row.vote 7) (row.cols 5 43) 3 0 32 (row.cols 8 35) := by
      simp
    rw [inner] at step ⊢
    simp [Path.node, inRange, proves.xmss_root is step.1, step.2.1, ← step.2.2, isAt.node 32]
  split <;> rename_i rule <;> rw [eval_col] at rule <;> simp only [rule, if_true, if_false] at step
  · have next : Bpqs.next.map row.eval =
        Address.fact { a with position := a.position + 1 }
          (row.vote 7) (row.cols 5 19) (row.cols 8 43) := by
      simp [Address.fact, ← onSide, ← block, ← place, cast_add]
    rw [next] at step ⊢
    have := ih rows (by omega) step.1 side (by simp; omega) (by omega) (by simp; omega)
        (.inl (by simp; omega))
    simp [Path.node, inRange, this, step.2, isAt.node 28]
  · have next : Bpqs.nextBlock.map row.eval =
        Address.fact { a with block := a.block + 1, position := 0 }
          (row.vote 7) (row.cols 5 19) (row.cols 8 43) := by
      simp [Address.fact, ← onSide, ← block, cast_add]
    rw [next] at step ⊢
    have := ih rows (by omega) step.2.1 side (by simp) (by omega) (by simp; omega)
        (.inl (by simp; omega))
    simp [Path.node, inRange, this, proves.wots_leaf step.1, step.2.2]

theorem bpqs_root {slot message : Nat} (is : vote.Is trace slot message)
    (required : trace.Required (.reached vote par 0 0 0 node)) :
    (trace.bpqs (.reached vote par 0 0 0 node)).root H par slot message = some node := by
  have top (side : Nat) {node : Digest}
      (required : trace.Required (Address.fact { side } vote par node)) small :=
    proves.path_node (rows := (trace.rows .bpqs).length) is required small (Nat.zero_le _)
      List.countP_le_length (by simpa using proves.length_le .bpqs)
  obtain ⟨row, -, found, isAt, step, rfl, rfl, rfl⟩ :=
    proves.bpqs_row (a := { side := 0 }) required (by decide) (by decide)
  have left : Bpqs.leftTop.map row.eval =
      Address.fact { side := 1 } (row.vote 7) (row.cols 5 19) (row.cols 8 35) := by
    simp [Address.fact]
  have right : Bpqs.rightTop.map row.eval =
      Address.fact { side := 2 } (row.vote 7) (row.cols 5 19) (row.cols 8 43) := by
    simp [Address.fact]
  simp only [Bpqs.Step] at step
  rw [Trace.bpqs, show trace.bpqsRow (.reached _ _ 0 0 0 _) = _ from found]
  simp only [Option.elim]
  rw [left, right] at step ⊢
  split <;> rename_i notLeft <;> rw [eval_col] at notLeft <;>
    simp only [notLeft, if_true, if_false] at step
  · simp [Bpqs.root, top 1 step.2.1 (by decide) (.inl (by decide)), step.2.2, isAt.node 36]
  split <;> rename_i notRight <;> rw [eval_col] at notRight <;>
    simp only [notRight, if_true, if_false] at step
  · simp [Bpqs.root, top 2 step.2.1 (by decide) (.inl (by decide)), step.2.2, isAt.node 36]
  · exact top 0 required (by decide) (.inr (by simp [found, notLeft, notRight]))

end Trace.Proves
end Formal
