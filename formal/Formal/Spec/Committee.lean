import Formal.Spec.Bpqs

/-! Keys, what it is to verify under one, and the committee's tree. See `docs/circuit.md`. -/

namespace Formal

inductive Kind
  | xmss
  | bpqs
  deriving DecidableEq

structure Key where
  kind : Kind
  root : Digest
  par : Par

inductive Signature
  | xmss (signature : Xmss)
  | bpqs (signature : Bpqs)
  deriving DecidableEq

def Key.Accepts (H : Hashes) (key : Key) (slot message : Nat) : Signature → Prop
  | .xmss signature => key.kind = .xmss ∧ signature.root H key.par slot message = some key.root
  | .bpqs signature => key.kind = .bpqs ∧ signature.root H key.par slot message = some key.root

def Kind.code : Kind → F
  | .xmss => 0
  | .bpqs => 1

abbrev Committee := List Key

/-- How far below the root the leaves are: log₂ of the number of members, rounded up. -/
def Committee.depth (committee : Committee) : Nat :=
  if committee.length ≤ 1 then 0 else (committee.length - 1).log2 + 1

/-- What is hashed to node `index`, `height` levels above the leaves, if a member is below it. -/
def Committee.input (H : Hashes) (committee : Committee) : (height index : Nat) → Option (List F)
  | 0, index => committee[index]?.map fun key =>
    [256, key.kind.code] ++ key.root.toList ++ key.par.toList
  | height + 1, index =>
    let child (side : Nat) :=
      ((committee.input H height (2 * index + side)).elim (pad 8 []) H.c24).toList
    if index * 2 ^ (height + 1) < committee.length then
      some ([257, ((committee.depth - (height + 1) : Nat) : F), (index : F)] ++ child 0 ++ child 1)
    else none

/-- A node with no member below it is zero. -/
def Committee.node (H : Hashes) (committee : Committee) (height index : Nat) : Digest :=
  (committee.input H height index).elim (pad 8 []) H.c24

def Committee.root (H : Hashes) (committee : Committee) : Digest :=
  committee.node H committee.depth 0

end Formal
