import Formal.Fact
import Formal.Generated.Bpqs
import Formal.Lemmas.Bits

/-! A BPQS row takes one step of a signature, by one of seven rules. -/

namespace Formal.Tables.Bpqs
variable {suite : Suite} {H : Hashes} {row : Row} {required : Fact F → Prop}
open Generated.Bpqs (table)

abbrev join := col 0
abbrev last := col 1
abbrev xmss := col 2
abbrev climb := col 3
abbrev certify := col 4
abbrev pairLeft := col 5
abbrev pairRight := col 6
abbrev active := join + last + xmss + climb + certify + pairLeft + pairRight
abbrev par := cols 5 19
abbrev side := col 24 + 2 • col 25
abbrev block := col 26
abbrev position := binary 8 27
abbrev left := cols 8 35
abbrev right := cols 8 43
abbrev node := cols 8 51

abbrev low (tag : Expr) : Expr := tag + side + 4194304 • position
abbrev high : Expr := 256 • block

def input : List Expr :=
  par.toList ++ [low (28 • (join + climb) + 32 • xmss + 36 • (pairLeft + pairRight)), high] ++
    left.toList ++ right.toList

abbrev onMessage : Fact Expr :=
  .oneTime ⟨low (4 + 256 • col 16), high, col 17, low 8, high, 11776, low 12, high⟩ (cols 9 7) par
    left
abbrev onNextBlock : Fact Expr :=
  .oneTime ⟨low 16, high, 0, low 20, high, 11776, low 24, high⟩ (vec 9 (right.toList.getD · 0)) par
    left
abbrev inner : Fact Expr := .reached (voteAt 7) (cols 5 43) 3 0 32 left
abbrev next : Fact Expr := .reached (voteAt 7) par side block (position + 1) right
abbrev nextBlock : Fact Expr := .reached (voteAt 7) par side (block + 1) 0 right
abbrev leftTop : Fact Expr := .reached (voteAt 7) par 1 0 0 left
abbrev rightTop : Fact Expr := .reached (voteAt 7) par 2 0 0 right
abbrev reached : Fact Expr := .reached (voteAt 7) par side block position node

def sends : Sends :=
  [(join + last, onMessage), (certify, onNextBlock), (xmss, inner), (climb, next),
    (certify, nextBlock), (pairLeft, leftTop), (pairRight, rightTop), (0 - active, reached)]

theorem sendsOnly : (table suite).SendsOnly sends := by look_up suite

abbrev Provides (row : Row) (fact : Fact F) : Prop :=
  row.eval active = 1 ∧ fact = reached.map row.eval

/-- Every flag is a bit, and at most one is set. -/
theorem flags (meets : row.Meets H (table suite)) :
    (row.col 0, row.col 1, row.col 2, row.col 3, row.col 4, row.col 5, row.col 6) ∈
      [(0, 0, 0, 0, 0, 0, 0), (1, 0, 0, 0, 0, 0, 0), (0, 1, 0, 0, 0, 0, 0), (0, 0, 1, 0, 0, 0, 0),
        (0, 0, 0, 1, 0, 0, 0), (0, 0, 0, 0, 1, 0, 0), (0, 0, 0, 0, 0, 1, 0),
          (0, 0, 0, 0, 0, 0, 1)] := by
  have bit (flag : Nat) (h : flag < 7 := by omega) : IsBit (row.col flag) :=
    (meets.each (n := 7) (rule := fun i => .bit (col i)) (by look_up suite) h).isBit
  have sum := (meets.one (rule := .bit active) (by look_up suite)).isBit.val_le
  simp only [eval_add, eval_col] at sum
  revert sum
  rcases bit 0 with h | h <;> rw [h] <;> rcases bit 1 with h | h <;> rw [h] <;>
    rcases bit 2 with h | h <;> rw [h] <;> rcases bit 3 with h | h <;> rw [h] <;>
    rcases bit 4 with h | h <;> rw [h] <;> rcases bit 5 with h | h <;> rw [h] <;>
    rcases bit 6 with h | h <;> rw [h] <;> decide +kernel

/-- Goes through the rules, with the value of every flag known. -/
local macro "by_rule" meets:ident set:ident : tactic => `(tactic| (
  have $set := flags $meets
  simp only [List.mem_cons, List.not_mem_nil, or_false, Prod.mk.injEq] at $set:ident
  rcases $set:ident with $set:ident | $set:ident | $set:ident | $set:ident | $set:ident | $set:ident
    |
    $set:ident | $set:ident))

theorem providesOnly (meets : row.Meets H (table suite)) :
    row.ProvidesOnly sends (Provides row) := by
  have bit (flag : Nat) (h : flag < 7 := by omega) : IsBit (row.col flag) :=
    (meets.each (n := 7) (rule := fun i => .bit (col i)) (by look_up suite) h).isBit
  have signs : IsBit (row.col 0 + row.col 1) := by
    by_rule meets set <;> simp only [set, IsBit] <;> decide
  simp only [Row.ProvidesOnly, sends, List.forall_mem_cons]
  exact ⟨(absurd signs ·), (absurd (bit 4) ·), (absurd (bit 2) ·), (absurd (bit 3) ·),
    (absurd (bit 4) ·), (absurd (bit 5) ·), (absurd (bit 6) ·),
    fun h => ⟨(meets.one (rule := .bit active) (by look_up suite)).isBit.eq_one h, rfl⟩, by simp⟩

theorem side_lt (meets : row.Meets H (table suite)) : (row.eval side).val < 3 := by
  have bits : row.HasBits 2 24 := meets.bits (by look_up suite)
  have one : row.col 24 * row.col 25 = 0 :=
    meets.one (rule := ⟨col 24, col 25, 0⟩) (by look_up suite)
  have first : IsBit (row.col 24) := bits 0 (by omega)
  have second : IsBit (row.col 25) := bits 1 (by omega)
  revert one
  rcases first with a | a <;> rcases second with b | b <;>
    simp only [eval_add, eval_scale, eval_col, a, b] <;>
    decide

theorem position_lt (meets : row.Meets H (table suite)) :
    ∃ value < 256, row.eval position = (value : Nat) :=
  Row.HasBits.binary_lt (n := 8) (meets.bits (by look_up suite))

/-- The row's hash, under a tag. -/
def hashed (H : Hashes) (row : Row) (tag : F) : Digest :=
  H.c24 ((row.cols 5 19).toList ++
    [tag + row.eval side + 4194304 * row.eval position, 256 * row.col 26] ++
    (row.cols 8 35).toList ++ (row.cols 8 43).toList)

def IsAtTop (row : Row) : Prop := row.eval side = 0 ∧ row.col 26 = 0 ∧ row.eval position = 0

/-- What an active row has, by its rule. -/
def Step (H : Hashes) (required : Fact F → Prop) (row : Row) : Prop :=
  let has (fact : Fact Expr) := required (fact.map row.eval)
  let node := row.cols 8 51
  if row.col 5 = 1 then IsAtTop row ∧ has leftTop ∧ node = hashed H row 36
  else if row.col 6 = 1 then IsAtTop row ∧ has rightTop ∧ node = hashed H row 36
  else if row.col 0 = 1 then has onMessage ∧ node = hashed H row 28
  else if row.col 1 = 1 then has onMessage ∧ node = row.cols 8 35
  else if row.col 2 = 1 then
    has inner ∧ node = hashed H row 32 ∧ row.cols 8 43 = pad 8 ((row.cols 5 43).toList ++ [1])
  else if row.col 3 = 1 then has next ∧ node = hashed H row 28
  else has onNextBlock ∧ has nextBlock ∧ node = row.cols 8 35

theorem step (meets : row.Meets H (table suite)) (requires : row.Requires sends required)
    (isActive : row.eval active = 1) : Step H required row := by
  have isHashed (set : row.col 0 + row.col 3 + row.col 2 + row.col 5 + row.col 6 = 1) :
      row.cols 8 51 = hashed H row
        (28 * (row.col 0 + row.col 3) + 32 * row.col 2 + 36 * (row.col 5 + row.col 6)) := by
    have hash := meets.c24 (hash := 0) (input := input) (by look_up suite)
    have : row.cols 8 51 = H.c24 (input.map row.eval) := by
      rw [← hash, eval_digest]
      refine vec_inj.2 fun i h => ?_
      simpa [Row.Obeys, set] using meets.each (n := 8) (by look_up suite) h (rule := fun i =>
        ⟨join + climb + xmss + pairLeft + pairRight,
          col (51 + i) - element (compressed (.wide 0) input) i, 0⟩)
    simpa [input, hashed] using this
  have isLeaf (set : row.col 1 + row.col 4 = 1) : row.cols 8 51 = row.cols 8 35 :=
    vec_inj.2 fun i h => by
      simpa [Row.Obeys, set] using meets.each (n := 8) (by look_up suite) h
        (rule := fun i => ⟨last + certify, col (51 + i) - col (35 + i), 0⟩)
  have atTop (set : row.col 5 + row.col 6 = 1) : IsAtTop row := by
    simpa [Row.Obeys, IsAtTop, set] using meets.obeys (by look_up suite)
      (rules := [side, block, position].map (⟨pairLeft + pairRight, ·, 0⟩))
  have isNamed (set : row.col 2 = 1) : row.cols 8 43 = pad 8 ((row.cols 5 43).toList ++ [1]) := by
    have := meets.obeys (by look_up suite)
      (rules := [col 48 - 1, col 49, col 50].map (⟨xmss, ·, 0⟩))
    simp [Row.Obeys, set] at this
    simp [Row.cols, pad, vec, List.range, List.range.loop, this]
  simp only [Row.Requires, sends, List.forall_mem_cons] at requires
  simp only [eval_add, eval_col] at requires isActive
  by_rule meets set <;>
    simp only [Step, set, Fin.add_zero, Fin.zero_add, Fin.mul_zero, Fin.mul_one, zero_ne_one,
      if_true,
      if_false, true_implies,
        false_implies] at isActive isHashed isLeaf atTop isNamed requires ⊢ <;>
    simp only [requires, true_and] <;>
    first | assumption | exact ⟨by assumption, by assumption⟩

end Formal.Tables.Bpqs
