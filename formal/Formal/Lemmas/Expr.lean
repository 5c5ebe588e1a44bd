import Formal.Lemmas.Field
import Formal.Lemmas.Lists
import Formal.Row

/-!
How the proof reads a generated table.

The generated rules are flat lists. The proof writes the rules that it needs as expressions, with
loops and names, and has the kernel check that the generated lists hold them.
-/

namespace Formal
open Lean.Grind

inductive Expr
  | cell (cell : Cell)
  | num (n : Nat)
  | add (a b : Expr)
  | sub (a b : Expr)
  | scale (factor : Nat) (a : Expr)

instance (n : Nat) : OfNat Expr n := ⟨.num n⟩
instance : Add Expr := ⟨.add⟩
instance : Sub Expr := ⟨.sub⟩
instance : SMul Nat Expr := ⟨.scale⟩

def col (index : Nat) : Expr := .cell (.col index)

/-- `n` columns from `start` on. -/
def cols (n start : Nat) : Vector Expr n := vec n fun i => col (start + i)

def Row.cols (row : Row) (n start : Nat) : Vector F n := vec n fun i => row.col (start + i)

def Row.eval (row : Row) : Expr → F
  | .cell cell => row.cell cell
  | .num n => n
  | .add a b => row.eval a + row.eval b
  | .sub a b => row.eval a - row.eval b
  | .scale factor a => factor * row.eval a

variable {row : Row} {a b : Expr} {n : Nat}

@[simp] theorem eval_cell {cell : Cell} : row.eval (.cell cell) = row.cell cell := rfl
@[simp] theorem eval_col : row.eval (col n) = row.col n := rfl
@[simp] theorem eval_num : row.eval (.num n) = n := rfl
@[simp] theorem eval_literal : row.eval (no_index (OfNat.ofNat n)) = OfNat.ofNat n := rfl
@[simp] theorem eval_add : row.eval (a + b) = row.eval a + row.eval b := rfl
@[simp] theorem eval_sub : row.eval (a - b) = row.eval a - row.eval b := rfl
@[simp] theorem eval_scale : row.eval (n • a) = n * row.eval a := rfl
attribute [simp] Row.cell cast_literal

@[simp] theorem eval_cols {start : Nat} : (cols n start).map row.eval = row.cols n start := by
  simp [cols, Row.cols]

@[simp] theorem eval_toList {v : Vector Expr n} : v.toList.map row.eval = (v.map row.eval).toList :=
  Vector.toList_map.symm

@[simp] theorem eval_sum {terms : List Expr} : row.eval terms.sum = (terms.map row.eval).sum := by
  induction terms with
  | nil => rfl
  | cons term terms ih => simp [ih]

theorem eval_getD {terms : List Expr} : row.eval (terms.getD n 0) =
    (terms.map row.eval).getD n 0 := by
  cases h : terms[n]? <;> simp [h]

/-- Adds a term to that of its cell. -/
def Form.plus (coefficient : Int) (cell : Cell) : Form → Form
  | [] => [⟨coefficient, cell⟩]
  | term :: rest =>
    if term.cell = cell then ⟨term.coefficient + coefficient, cell⟩ :: rest
    else term :: plus coefficient cell rest

/-- `form + factor · expression`. -/
def Expr.addTo (factor : Int) (form : Form) : Expr → Form
  | .cell which => form.plus factor which
  | .num n => form.plus (factor * n) .one
  | .add a b => b.addTo factor (a.addTo factor form)
  | .sub a b => b.addTo (-factor) (a.addTo factor form)
  | .scale n a => a.addTo (factor * n) form

def Expr.is (expression : Expr) (form : Form) : Bool :=
  (expression.addTo (-1) form).all (·.coefficient % 2130706433 == 0)

theorem value_cons {term : Term} {form : Form} :
    row.value (term :: form) = term.coefficient * row.cell term.cell + row.value form := rfl

theorem value_plus {coefficient : Int} {cell : Cell} {form : Form} :
    row.value (form.plus coefficient cell) = row.value form + coefficient * row.cell cell := by
  induction form with
  | nil => grind [Form.plus, value_cons]
  | cons term rest ih => grind [Form.plus, value_cons]

theorem value_addTo {factor : Int} {form : Form} :
    row.value (a.addTo factor form) = row.value form + factor * row.eval a := by
  induction a generalizing factor form <;>
    simp only [Expr.addTo, Row.eval, value_plus, Row.cell, Ring.intCast_mul, Ring.intCast_natCast,
      Ring.intCast_neg, *] <;> grind

theorem Expr.value_eq {form : Form} (same : a.is form) : row.value form = row.eval a := by
  have zero (form : Form) (h : form.all (·.coefficient % 2130706433 == 0)) :
    row.value form = 0 := by
    induction form with
    | nil => rfl
    | cons term rest ih =>
      simp only [List.all_cons, Bool.and_eq_true, beq_iff_eq] at h
      have : (term.coefficient : F) = 0 := (IsCharP.intCast_eq_zero_iff p _).2 h.1
      simp [value_cons, ih h.2, this]
  have := zero _ same
  rw [value_addTo] at this
  grind

/-- Whether two lists agree, entry by entry. -/
def agree {α β : Type} (same : α → β → Bool) : List α → List β → Bool
  | [], [] => true
  | a :: as, b :: bs => same a b && agree same as bs
  | _, _ => false

theorem map_eq_of_agree {α β γ : Type} {same : α → β → Bool} {f : α → γ} {g : β → γ}
    (sound : ∀ a b, same a b → g b = f a) {as : List α} {bs : List β} (h : agree same as bs) :
    bs.map g = as.map f := by
  fun_induction agree same as bs <;> grind

theorem values_eq {expressions : List Expr} {forms : List Form}
    (h : agree Expr.is expressions forms) :
    forms.map row.value = expressions.map row.eval :=
  map_eq_of_agree (fun _ _ same => Expr.value_eq same) h

end Formal
