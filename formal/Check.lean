import Check.Honest
import Check.Poseidon

/-! Runs the specification and the extractor with the real permutations. -/

open Formal

def main (arguments : List String) : IO Unit := do
  let [traces] := arguments | throw (.userError "give the file that `hq-export traces` printed")
  for (suite, name) in [(Suite.poseidon2, "poseidon2"), (.lean, "lean")] do
    let H := (← load Permutations "../docs/circuit-2/permutations.json" name).hashes
    for kind in ["xmss", "bpqs"] do
      checkVectors H s!"../fixtures/vectors/{name}/{kind}.json"
    checkSample suite H (← load Sample traces name)
