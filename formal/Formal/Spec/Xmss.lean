import Formal.Spec.Hashes

/-! One-time signatures and XMSS. See `docs/signatures.md`. -/

namespace Formal

/-- The tweaks that set one use of one one-time key apart from all others. -/
structure Use where
  messageTweak : Nat
  /-- The message hash's last input. -/
  messageSuffix : Nat := 0
  /-- The tweak of position 0 on chain 0. -/
  chainTweak : Nat
  leafTweak : Nat

structure Wots where
  rho : Vector F 7
  values : Vector Digest 46
  deriving DecidableEq, Inhabited

/-- Each of a message hash's first 6 elements, divided by 127, gives 8 octal digits. -/
def digit (hash : Digest) (chain : Nat) : Nat :=
  hash[chain / 8]!.val / 127 / 8 ^ (chain % 8) % 8

def IsCodeword (hash : Digest) : Prop :=
  (∀ i ∈ List.range 6, hash[i]!.val ≠ p - 1) ∧ ((List.range 46).map (digit hash)).sum = 200
  deriving Decidable

/-- Hashes the value at position `start` of a chain on to position 7. -/
def chainEnd (H : Hashes) (par : Par) (use : Use) (chain start : Nat) (value : Digest) : Digest :=
  let step (value : Digest) (position : Nat) :=
    H.c16 (value.toList ++ par.toList ++ tweak (use.chainTweak + chain * 2 ^ 16 + position * 2 ^ 8))
  (List.range' (start + 1) (7 - start)).foldl step value

/-- The leaf that a one-time signature on `payload` leads to, if it has a valid codeword. -/
def Wots.leaf (H : Hashes) (par : Par) (use : Use) (payload : Payload) (signature : Wots) :
    Option Digest :=
  let hash := H.c24 (payload.toList ++ par.toList ++ tweak use.messageTweak ++
    signature.rho.toList ++ [(use.messageSuffix : F)])
  if IsCodeword hash then
    let ends := (List.range 46).flatMap fun chain =>
      (chainEnd H par use chain (digit hash chain) signature.values[chain]!).toList
    some (H.sponge 25 (par.toList ++ tweak use.leafTweak ++ ends))
  else none

structure Xmss where
  wots : Wots
  /-- From the leaf up. -/
  siblings : Vector Digest 32
  deriving DecidableEq, Inhabited

/-- The tweak of node `index` at `level`. The leaves are level 0. -/
def treeTweak (level index : Nat) : Nat := level * 2 ^ 40 + index * 2 ^ 8 + 1

def Use.ofSlot (slot : Nat) : Use where
  messageTweak := slot * 2 ^ 8 + 2
  chainTweak := slot * 2 ^ 24
  leafTweak := treeTweak 0 slot

/-- From the node at `level` on the path of `slot` to its parent. -/
def Xmss.climb (H : Hashes) (par : Par) (slot : Nat) (signature : Xmss) (node : Digest)
    (level : Nat) : Digest :=
  let parent := H.node par (treeTweak (level + 1) (slot / 2 ^ (level + 1)))
  let sibling := signature.siblings[level]!
  if slot / 2 ^ level % 2 = 1 then parent sibling node else parent node sibling

/-- The root that a signature leads to. `message` is its 32 bytes, read as little-endian. -/
def Xmss.root (H : Hashes) (par : Par) (slot message : Nat) (signature : Xmss) : Option Digest :=
  (signature.wots.leaf H par (.ofSlot slot) (limbs 9 message)).map fun leaf =>
    (List.range 32).foldl (signature.climb H par slot) leaf

end Formal
