/-!
The terms in which `Generated` describes the tables. See "A table is data" in `docs/circuit.md`.
-/

namespace Formal

inductive Suite
  | poseidon2
  | lean

def Suite.pick {α : Type} (suite : Suite) (inPoseidon2 inLean : α) : α :=
  match suite with
  | .poseidon2 => inPoseidon2
  | .lean => inLean

inductive TableId
  | oneTime | xmss | bpqs | signer | roster | slot | run | list
  deriving DecidableEq

def TableId.all : List TableId := [.oneTime, .xmss, .bpqs, .signer, .roster, .slot, .run, .list]

inductive Cell
  | one
  /-- The row's number in its table. -/
  | row
  /-- 1 in row 0, and else 0. -/
  | isFirst
  | pub (index : Nat)
  | col (index : Nat)
  /-- An output of the row's narrow hash with this number. -/
  | narrow (hash element : Nat)
  | wide (hash element : Nat)
  deriving DecidableEq

structure Term where
  coefficient : Int
  cell : Cell

/-- The sum of its terms. -/
abbrev Form := List Term

/-- `a` times `b` is `c`. -/
structure Product where
  a : Form
  b : Form
  c : Form

structure BusMessage where
  bus : Nat
  count : Form
  fields : List Form

structure Table where
  narrowInputs : List (List Form)
  wideInputs : List (List Form)
  /-- By name. -/
  products : List (List Product)
  messages : List BusMessage

end Formal
