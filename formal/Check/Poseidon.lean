import Check.Json

/-! The suites' real permutations. See `docs/circuit-2/README.md`. -/

namespace Formal

structure Poseidon where
  constants : Array (Array F)
  circulant : Option (Array F)
  diagonal : Option (Array F)
  deriving Lean.FromJson

structure Permutations where
  narrow : Poseidon
  wide : Poseidon
  deriving Lean.FromJson

def total (n : Nat) (term : Nat → F) : F := n.fold (fun i _ sum => sum + term i) 0

/-- Poseidon2's matrix for full rounds. -/
def mixFours (state : Array F) : Array F :=
  let mixed := state.mapIdx fun i own =>
    let next (by_ : Nat) := state[i / 4 * 4 + (i + by_) % 4]!
    2 * own + 3 * next 1 + next 2 + next 3
  mixed.mapIdx fun i own => own + total (mixed.size / 4) (mixed[4 * · + i % 4]!)

def Poseidon.mix (poseidon : Poseidon) (isFull : Bool) (state : Array F) : Array F :=
  let width := state.size
  match poseidon.circulant, poseidon.diagonal, isFull with
  | some column, _, _ => state.mapIdx fun i _ => total width fun j =>
    column[(i + width - j) % width]! * state[j]!
  | _, some diagonal, false =>
    let sum := total width (state[·]!)
    state.mapIdx fun i own => own * diagonal[i]! + sum
  | _, _, _ => mixFours state

def Poseidon.permute {w : Nat} (poseidon : Poseidon) (input : Vector F w) : Vector F w := Id.run do
  let mut state := if poseidon.circulant.isSome then input.toArray else mixFours input.toArray
  for (constants, round) in poseidon.constants.zipIdx do
    let isFull := round < 4 || poseidon.constants.size ≤ round + 4
    state := poseidon.mix isFull <| state.mapIdx fun i own =>
      let x := own + constants.getD i 0
      if isFull || i == 0 then x * x * x else x
  return pad w state.toList

def Permutations.hashes (permutations : Permutations) : Hashes :=
  let lengths := limbs 24 ([5, 2, 46, 8].foldl (· * 2 ^ 32 + ·) 0)
  let wide := permutations.wide.permute
  ⟨permutations.narrow.permute, wide,
    pad 9 (List.zipWith (· + ·) lengths.toList (wide lengths).toList)⟩

end Formal
