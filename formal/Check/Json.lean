import Formal.Spec.Hashes
import Lean.Data.Json

/-! Reading the checks' inputs. -/

namespace Formal
open Lean

instance : FromJson F where
  fromJson? json := do
    let value ← json.getNat?
    if h : value < p then pure ⟨value, h⟩ else throw s!"{value} is no element"

/-- The field of a JSON file that is named after a suite, or the whole file. -/
def load (α : Type) [FromJson α] (path : System.FilePath) (field : Option String := none) :
    IO α := do
  let json ← IO.ofExcept (Json.parse (← IO.FS.readFile path))
  IO.ofExcept (field.elim (fromJson? json) (json.getObjValAs? α))

/-- Bytes, which JSON has in hex. -/
structure Hex where
  bytes : List Nat

instance : FromJson Hex where
  fromJson? json := do
    let some digits := ((← json.getStr?).toList.drop 2).mapM ("0123456789abcdef".toList.idxOf? ·)
      | throw "not hex"
    let digits := digits.toArray
    pure ⟨(List.range (digits.size / 2)).map fun i => 16 * digits[2 * i]! + digits[2 * i + 1]!⟩

def ensure (what : String) (holds : Bool) : IO Unit :=
  unless holds do throw (.userError s!"failed: {what}")

end Formal
