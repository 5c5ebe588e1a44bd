import Formal.Spec.Hashes

/-! Lists and vectors. -/

namespace Formal
variable {α β : Type} {n : Nat}

theorem vec_toList (f : Nat → α) : (vec n f).toList = (List.range n).map f := rfl

@[simp] theorem vec_getElem (f : Nat → α) (i : Nat) (h : i < n) : (vec n f)[i] = f i := by
  simp [vec]

theorem vec_getElem! [Inhabited α] (f : Nat → α) {i : Nat} (h : i < n) : (vec n f)[i]! = f i := by
  simp [h]

@[simp] theorem vec_map (f : Nat → α) (g : α → β) : (vec n f).map g = vec n fun i => g (f i) := by
  ext
  simp

theorem vec_inj {f g : Nat → α} : vec n f = vec n g ↔ ∀ i < n, f i = g i := by
  simp [Vector.ext_iff]

theorem vec_toList_map (f : Nat → α) (g : α → β) :
    (vec n f).toList.map g = (vec n fun i => g (f i)).toList := by
  simp [vec_toList]

theorem vec_getD (f : Nat → α) (default : α) {i : Nat} (h : i < n) :
    (vec n f).toList.getD i default = f i := by
  simp [h]

theorem toList_append_inj {v w : Vector α n} {a b : List α} :
    v.toList ++ a = w.toList ++ b ↔ v = w ∧ a = b := by
  constructor
  · intro h
    simpa [Vector.toList_inj] using List.append_inj h (by simp)
  · simp +contextual

theorem pad_toList {x : List F} (length : x.length = n) : (pad n x).toList = x := by
  apply List.ext_getElem <;> simp +contextual [pad, length]

theorem pad_inj {x y : List F} (equal : pad n x = pad n y) (same : x.length = y.length)
    (fits : x.length ≤ n) : x = y := by
  refine List.ext_getElem same fun i hx hy => ?_
  simpa [hx, hy] using vec_inj.1 equal i (by omega)

theorem length_flatMap_range {f : Nat → List α} {k : Nat} (each : ∀ i, (f i).length = k) (n : Nat) :
    ((List.range n).flatMap f).length = k * n := by
  induction n with
  | zero => rfl
  | succ n ih => simp only [List.range_succ, List.flatMap_append, List.length_append, ih]; grind

theorem getElem?_flatMap_range {f : Nat → List α} {k : Nat} (each : ∀ i, (f i).length = k)
    {i j : Nat} (hi : i < n) (hj : j < k) : ((List.range n).flatMap f)[k * i + j]? = (f i)[j]? := by
  induction n with
  | zero => omega
  | succ n ih =>
    rw [List.range_succ, List.flatMap_append, List.getElem?_append, length_flatMap_range each]
    by_cases last : i = n
    · simp [last, Nat.not_lt.2 (Nat.le_add_right _ _)]
    · have : k * (i + 1) ≤ k * n := Nat.mul_le_mul_left k (by omega)
      rw [if_pos (by grind), ih (by omega)]

/-- A fold is known from each of its steps. -/
theorem foldl_range (f : α → Nat → α) (state : Nat → α)
    (each : ∀ i < n, f (state i) i = state (i + 1)) :
      (List.range n).foldl f (state 0) = state n := by
  induction n with
  | zero => rfl
  | succ n ih => simp [List.range_succ, ih fun i h => each i (by omega), each n (by omega)]

theorem find?_of_exists {P : α → Prop} [DecidablePred P] {items : List α}
    (h : ∃ item ∈ items, P item) :
    ∃ item, items.find? (P ·) = some item ∧ item ∈ items ∧ P item := by
  obtain ⟨item, found⟩ :=
    Option.isSome_iff_exists.1 (List.find?_isSome (p := (P ·)) (xs := items) |>.2 (by simpa))
  exact ⟨item, found, List.mem_of_find?_eq_some found, of_decide_eq_true (List.find?_some found :)⟩

theorem countP_lt {P Q : α → Bool} {items : List α} {item : α} (implies : ∀ x, P x → Q x)
    (member : item ∈ items) (only : Q item ∧ ¬ P item) : items.countP P < items.countP Q := by
  induction items with
  | nil => simp at member
  | cons head tail ih =>
    have := List.countP_mono_left (l := tail) fun x _ => implies x
    grind

theorem pigeonhole {items : List α} (key : α → Nat) (each : ∀ k < n, ∃ item ∈ items, key item = k) :
    n ≤ items.length := by
  refine Nat.le_trans ?_ (List.countP_le_length (p := (key · < n)))
  induction n with
  | zero => omega
  | succ n ih =>
    obtain ⟨item, member, equal⟩ := each n (by omega)
    have := ih fun k h => each k (by omega)
    have := @countP_lt α (key · < n) (key · < n + 1) items item (by grind) member (by grind)
    omega

theorem length_flatMap_le {items : List α} {f : α → List β} {k : Nat}
    (each : ∀ item ∈ items, (f item).length ≤ k) : (items.flatMap f).length ≤ items.length * k := by
  induction items with
  | nil => simp
  | cons head tail ih =>
    have := ih (by grind)
    have := each head (by simp)
    simp only [List.flatMap_cons, List.length_append, List.length_cons]
    grind

end Formal
