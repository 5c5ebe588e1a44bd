import Check.Decode
import Check.Json

/-! The specification, run on the project's test vectors. -/

namespace Formal

instance : Lean.FromJson Kind where
  fromJson?
    | "xmss" => pure .xmss
    | "bpqs" => pure .bpqs
    | other => throw s!"{other} is no kind"

structure Case where
  name : String
  public_key : Hex
  slot : Nat
  message : Hex
  signature : Hex
  valid : Bool
  deriving Lean.FromJson

structure Vectors where
  kind : Kind
  cases : List Case
  deriving Lean.FromJson

instance (H : Hashes) (key : Key) (slot message : Nat) (signature : Signature) :
    Decidable (key.Accepts H slot message signature) := by
  cases signature <;> unfold Key.Accepts <;> infer_instance

def Case.isAccepted (H : Hashes) (kind : Kind) (case : Case) : Bool :=
  ((Read.key kind).whole case.public_key.bytes).any fun key =>
    ((Read.signature kind).whole case.signature.bytes).any
      (key.Accepts H case.slot (littleEndian case.message.bytes) ·)

/-- Valid signatures that no proof takes, and that the specification therefore refuses. -/
def unprovable : List String := ["shortened", "vers1-slh-dsa"]

def checkVectors (H : Hashes) (path : System.FilePath) : IO Unit := do
  let { kind, cases } ← load Vectors path
  for case in cases do
    ensure s!"{path}: {case.name}"
      (case.isAccepted H kind == (case.valid && case.name ∉ unprovable))
  let accepted := cases.countP (·.isAccepted H kind)
  ensure s!"{path} has cases of both verdicts" (0 < accepted && accepted < cases.length)
  IO.println s!"{path}: {accepted} accepted and {cases.length - accepted} refused, as they should be"

end Formal
