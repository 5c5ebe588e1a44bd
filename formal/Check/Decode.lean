import Formal.Spec.Committee

/-! Keys and signatures from their bytes. See `docs/signatures.md` and `docs/bpqs.md`. -/

namespace Formal

abbrev Reader := StateT (List Nat) Option

def littleEndian (bytes : List Nat) : Nat := bytes.foldr (· + 256 * ·) 0

/-- Fails unless it takes every byte. -/
def Reader.whole {α : Type} (reader : Reader α) (bytes : List Nat) : Option α := do
  let (value, []) ← reader bytes | none
  value

namespace Read

def integer (length : Nat) : Reader Nat := fun bytes =>
  let own := bytes.take length
  if own.length = length then some (littleEndian own, bytes.drop length) else none

def many {α : Type} (n : Nat) (one : Reader α) : Reader (Vector α n) := Vector.ofFnM fun _ => one

def elements (n : Nat) : Reader (Vector F n) := many n do
  let value ← integer 4
  if h : value < p then pure ⟨value, h⟩ else failure

def digest : Reader Digest := elements 8

def key (kind : Kind) : Reader Key := return ⟨kind, ← digest, ← elements 5⟩

def wots : Reader Wots := return ⟨← elements 7, ← many 46 digest⟩

def xmss : Reader Xmss := do
  guard ((← integer 4) = 36)
  let rho ← elements 7
  guard ((← integer 4) = 1064 ∧ (← integer 4) = 4)
  let siblings ← many 32 digest
  return ⟨⟨rho, ← many 46 digest⟩, siblings⟩

/-- The way up, from a position in a block to position 0 of block 0. -/
def up (below : Path) : (block position : Nat) → Reader Path
  | 0, 0 => pure below
  | block, position + 1 => do up (.climb (← digest) below) block position
  | block + 1, 0 => do
    let position ← integer 1
    up (.certify (← wots) below) block position
  termination_by block position => (block, position)

def bpqs : Reader Bpqs := do
  guard ((← integer 1) = 1)
  let (start, side, position, block) := (← integer 1, ← integer 1, ← integer 1, ← integer 4)
  let signed ← match start with
    | 0 => pure (Path.join (← wots) (← digest))
    | 1 => pure (Path.last (← wots))
    | 2 => pure (Path.xmss (← digest) (← elements 5) (← xmss))
    | _ => failure
  let path ← up signed block position
  match side with
  | 0 => return .single path
  | 1 => return .left path (← digest)
  | 2 => return .right (← digest) path
  | _ => failure

def signature : Kind → Reader Signature
  | .xmss => .xmss <$> xmss
  | .bpqs => .bpqs <$> bpqs

end Read
end Formal
