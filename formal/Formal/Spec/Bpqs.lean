import Formal.Spec.Xmss

/-!
BPQS. See "Hashes" in `docs/bpqs.md`.

No proof takes a shortened signature or one by SLH-DSA, so those are left out.
-/

namespace Formal

structure Address where
  side : Nat
  block : Nat := 0
  position : Nat := 0

/-- The integer whose two digits are (tag + s + i·2^22, b·2^8). -/
def Address.tweak (a : Address) (tag : Nat) : Nat :=
  tag + a.side + a.position * 2 ^ 22 + a.block * 2 ^ 8 * p

def Use.ofMessageKey (a : Address) (slot : Nat) : Use where
  messageTweak := a.tweak (4 + slot % 2 ^ 8 * 2 ^ 8)
  messageSuffix := slot / 2 ^ 8
  chainTweak := a.tweak 8
  leafTweak := a.tweak 12

def Use.ofFallbackKey (a : Address) : Use where
  messageTweak := a.tweak 16
  chainTweak := a.tweak 20
  leafTweak := a.tweak 24

/-- The part of a signature from some node down to the key that signed the message. -/
inductive Path
  /-- The message key here signed, and its leaf is hashed with the next node. -/
  | join (wots : Wots) (next : Digest)
  /-- The message key here signed, and its leaf is the node. -/
  | last (wots : Wots)
  /-- The XMSS key that is hashed into this node signed. -/
  | xmss (root : Digest) (par : Par) (signature : Xmss)
  /-- This node hashes a message leaf and the next node. -/
  | climb (leaf : Digest) (below : Path)
  /-- This node is the leaf of a fallback key, which signed the next block's first node. -/
  | certify (wots : Wots) (below : Path)
  deriving DecidableEq, Inhabited

/-- `N(s, b, i)`: the node that a path leads to at the address `a`. -/
def Path.node (H : Hashes) (par : Par) (slot message : Nat) (a : Address) (path : Path) :
    Option Digest :=
  let messageLeaf (wots : Wots) := wots.leaf H par (.ofMessageKey a slot) (limbs 9 message)
  if a.block < 2 ^ 22 ∧ a.position < 256 then
    match path with
    | .join wots next => (messageLeaf wots).map (H.node par (a.tweak 28) · next)
    | .last wots => messageLeaf wots
    | .xmss root innerPar signature =>
      if signature.root H innerPar slot message = some root then
        some (H.node par (a.tweak 32) root (pad 8 (innerPar.toList ++ [1])))
      else none
    | .climb leaf below =>
      (below.node H par slot message { a with position := a.position + 1 }).map
        (H.node par (a.tweak 28) leaf)
    | .certify wots below =>
      (below.node H par slot message { a with block := a.block + 1, position := 0 }).bind
        fun next => wots.leaf H par (.ofFallbackKey a) (pad 9 next.toList)
  else none

inductive Bpqs
  /-- Of a key that has only side 0. -/
  | single (path : Path)
  /-- By side 1 of a combined key, with the top of side 2. -/
  | left (path : Path) (other : Digest)
  /-- By side 2, with the top of side 1. -/
  | right (other : Digest) (path : Path)
  deriving DecidableEq, Inhabited

def Bpqs.root (H : Hashes) (par : Par) (slot message : Nat) (signature : Bpqs) : Option Digest :=
  let top (side : Nat) (path : Path) := path.node H par slot message { side }
  let pair := H.node par (Address.tweak { side := 0 } 36)
  match signature with
  | .single path => top 0 path
  | .left path other => (top 1 path).map (pair · other)
  | .right other path => (top 2 path).map (pair other)

end Formal
