import Formal.Lemmas.Expr

/-! From a generated table's products and hashes to equations about a row. -/

namespace Formal
variable {H : Hashes} {table : Table} {row : Row}

@[elab_as_elim] theorem in_both {P : Suite → Prop} (suite : Suite) (h : P .poseidon2 ∧ P .lean) :
    P suite := by
  cases suite <;> simp [h]

/-- Has the kernel look for some rules in the generated table of each suite. -/
macro "look_up" suite:ident : tactic =>
  `(tactic| (refine in_both $suite ?_; decide +kernel))

/-- `a` times `b` is `c`. -/
structure Rule where
  a : Expr
  b : Expr
  c : Expr

def Rule.bit (x : Expr) : Rule := ⟨x, x, x⟩

def Rule.zero (x : Expr) : Rule := ⟨0, 0, x⟩

def Row.Obeys (row : Row) (rule : Rule) : Prop :=
  row.eval rule.a * row.eval rule.b = row.eval rule.c

theorem Row.Obeys.isBit {x : Expr} (h : row.Obeys (.bit x)) : IsBit (row.eval x) :=
  isBit_of_square h

theorem Row.Obeys.isZero {x : Expr} (h : row.Obeys (.zero x)) : row.eval x = 0 := Eq.symm h

/-- Whether the products include these rules, in this order. -/
def includes : List Product → List Rule → Bool
  | _, [] => true
  | [], _ => false
  | product :: products, rule :: rules =>
    if rule.c.is product.c && rule.b.is product.b && rule.a.is product.a then includes products
      rules
    else includes products (rule :: rules)

abbrev Table.Has (table : Table) (rules : List Rule) : Prop := table.products.any (includes · rules)

theorem Row.Meets.obeys (meets : row.Meets H table) {rules : List Rule} (has : table.Has rules) :
    ∀ rule ∈ rules, row.Obeys rule := by
  obtain ⟨products, member, included⟩ := List.any_eq_true.1 has
  have holds := meets.products products member
  clear member has
  fun_induction includes products rules with
  | case1 => simp
  | case2 => contradiction
  | case3 product products rule rules same ih =>
    simp only [Bool.and_eq_true, List.forall_mem_cons] at same holds ⊢
    refine ⟨?_, ih included holds.2⟩
    simpa only [Row.Obeys, Expr.value_eq same.1.1, Expr.value_eq same.1.2, Expr.value_eq same.2]
      using holds.1
  | case4 product products rule rules _ ih => exact ih included (List.forall_mem_cons.1 holds).2

abbrev Table.HasEach (table : Table) (n : Nat) (rule : Nat → Rule) : Prop :=
  table.Has ((List.range n).map rule)

theorem Row.Meets.each (meets : row.Meets H table) {n : Nat} {rule : Nat → Rule}
    (has : table.HasEach n rule) {i : Nat} (h : i < n) : row.Obeys (rule i) :=
  meets.obeys has _ (List.mem_map_of_mem (List.mem_range.2 h))

theorem Row.Meets.one (meets : row.Meets H table) {rule : Rule} (has : table.Has [rule]) :
    row.Obeys rule :=
  meets.obeys has _ (by simp)

abbrev Table.HasGrid (table : Table) (m n : Nat) (rule : Nat → Nat → Rule) : Prop :=
  table.Has ((List.range m).flatMap fun i => (List.range n).map (rule i))

theorem Row.Meets.grid (meets : row.Meets H table) {m n : Nat} {rule : Nat → Nat → Rule}
    (has : table.HasGrid m n rule) {i j : Nat} (hi : i < m) (hj : j < n) : row.Obeys (rule i j) :=
  meets.obeys has _ (List.mem_flatMap.2 ⟨i, by simpa, List.mem_map_of_mem (by simpa)⟩)

/-- Whether the hash with this number takes `input`, and zeros after it. -/
def takes (hashes : List (List Form)) (w hash : Nat) (input : List Expr) : Bool :=
  hashes[hash]?.any (agree Expr.is (vec w (input.getD · 0)).toList)

theorem input_of_takes {w hash : Nat} {hashes : List (List Form)} {input : List Expr}
    (h : takes hashes w hash input) :
    ∃ forms, hashes[hash]? = some forms ∧ pad w (forms.map row.value) =
      pad w (input.map row.eval) := by
  obtain ⟨forms, found, same⟩ := (Option.any_eq_true _ _).1 h
  refine ⟨forms, found, ?_⟩
  rw [values_eq same]
  exact vec_inj.2 fun j hj => by rw [vec_toList_map, vec_getD _ _ hj, eval_getD]

theorem Row.Permutes.output {w count hash : Nat} {permute : Vector F w → Vector F w}
    {outputs : Nat → Nat → F} {hashes : List (List Form)} {input : List Expr}
    (permutes : row.Permutes permute count outputs hashes) (h : takes hashes w hash input)
    {i : Nat} (hi : i < count) :
    outputs hash i = (permute (pad w (input.map row.eval))).toList.getD i 0 := by
  obtain ⟨forms, found, padded⟩ := input_of_takes (row := row) h
  rw [← padded]
  exact vec_inj.1 (permutes (forms, hash) (List.mem_zipIdx_iff_getElem?.2 found)) i hi

/-- The first outputs of a hash, with its input added back. -/
def compressed (output : Nat → Cell) (input : List Expr) : Vector Expr 8 :=
  vec 8 fun i => input.getD i 0 + .cell (output i)

theorem compress_eq {w : Nat} (permute : Vector F w → Vector F w) (x : List F) (wide : 8 ≤ w) :
    compress permute (pad w x) = vec 8 fun i => x.getD i 0 + (permute (pad w x)).toList.getD i 0 :=
  vec_inj.2 fun i hi => by
    have : i < w := by omega
    simp [pad, this]

theorem Row.Meets.c24 (meets : row.Meets H table) {hash : Nat} {input : List Expr}
    (h : takes table.wideInputs 24 hash input) :
    (compressed (.wide hash) input).map row.eval = H.c24 (input.map row.eval) := by
  rw [Hashes.c24, compress_eq _ _ (by omega), compressed, vec_map]
  exact vec_inj.2 fun i hi => by
    rw [eval_add, eval_getD, ← meets.wide.output h (by omega)]
    rfl

theorem Row.Meets.c16 (meets : row.Meets H table) {hash : Nat} {input : List Expr}
    (h : takes table.narrowInputs 16 hash input) :
    (compressed (.narrow hash) input).map row.eval = H.c16 (input.map row.eval) := by
  rw [Hashes.c16, compress_eq _ _ (by omega), compressed, vec_map]
  exact vec_inj.2 fun i hi => by
    rw [eval_add, eval_getD, ← meets.narrow.output h hi]
    rfl

/-- One element of a digest. -/
def element (digest : Vector Expr 8) (i : Nat) : Expr := digest.toList.getD i 0

theorem eval_digest (digest : Vector Expr 8) :
    digest.map row.eval = vec 8 fun i => row.eval (element digest i) := by
  ext i hi
  simp [element, hi]

end Formal
