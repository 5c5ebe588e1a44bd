import Formal.Rules
import Formal.Spec.Hashes

/-! One row, and what it is for it to meet a table's hashes and products. -/

namespace Formal

structure Row where
  number : Nat
  pub : Nat → F
  col : Nat → F
  narrow : (hash element : Nat) → F
  wide : (hash element : Nat) → F

def Row.cell (row : Row) : Cell → F
  | .one => 1
  | .row => row.number
  | .isFirst => if row.number = 0 then 1 else 0
  | .pub index => row.pub index
  | .col index => row.col index
  | .narrow hash element => row.narrow hash element
  | .wide hash element => row.wide hash element

def Row.value (row : Row) (form : Form) : F :=
  (form.map fun term => (term.coefficient : F) * row.cell term.cell).sum

/-- The first `count` outputs of each hash are those of `permute` on its inputs. -/
def Row.Permutes {w : Nat} (row : Row) (permute : Vector F w → Vector F w) (count : Nat)
    (outputs : Nat → Nat → F) (hashes : List (List Form)) : Prop :=
  ∀ hash ∈ hashes.zipIdx,
    vec count (outputs hash.2) = pad count (permute (pad w (hash.1.map row.value))).toList

structure Row.Meets (H : Hashes) (table : Table) (row : Row) : Prop where
  narrow : row.Permutes H.narrow 8 row.narrow table.narrowInputs
  wide : row.Permutes H.wide 17 row.wide table.wideInputs
  products : ∀ named ∈ table.products, ∀ product ∈ named,
    row.value product.a * row.value product.b = row.value product.c

end Formal
