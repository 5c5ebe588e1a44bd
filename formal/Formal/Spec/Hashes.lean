/-! The field, and a suite's hashes over any two permutations. See `docs/signatures.md`. -/

namespace Formal

def p : Nat := 2 ^ 31 - 2 ^ 24 + 1

instance : NeZero p := ⟨by decide⟩

abbrev F := Fin p

-- An integer stands for its residue.
attribute [scoped instance] Fin.NatCast.instNatCast Fin.IntCast.instIntCast

abbrev Digest := Vector F 8
/-- A key's parameter. -/
abbrev Par := Vector F 5
/-- What a one-time key signs. -/
abbrev Payload := Vector F 9

/-- All that differs between the suites. Nothing is assumed of it. -/
structure Hashes where
  narrow : Vector F 16 → Vector F 16
  wide : Vector F 24 → Vector F 24
  /-- Where the leaf's sponge starts. -/
  capacity : Vector F 9

/-- `f 0`, …, `f (n - 1)`. -/
def vec {α : Type} (n : Nat) (f : Nat → α) : Vector α n := ⟨⟨(List.range n).map f⟩, by simp⟩

/-- The first `n` elements of `x`, with zeros after its end. -/
def pad (n : Nat) (x : List F) : Vector F n := vec n (x.getD · 0)

/-- `C(w, x)`: permutes, adds the input back, and keeps 8 elements. -/
def compress {w : Nat} (permute : Vector F w → Vector F w) (x : Vector F w) : Digest :=
  pad 8 (List.zipWith (· + ·) x.toList (permute x).toList)

def Hashes.c16 (H : Hashes) (x : List F) : Digest := compress H.narrow (pad 16 x)

def Hashes.c24 (H : Hashes) (x : List F) : Digest := compress H.wide (pad 24 x)

/-- An overwriting sponge: 9 elements of capacity, and then a block of 15. -/
def Hashes.sponge (H : Hashes) (blocks : Nat) (x : List F) : Digest :=
  let absorb (state : List F) (block : Nat) :=
    (H.wide (pad 24 (state.take 9 ++ (pad 15 (x.drop (15 * block))).toList))).toList
  pad 8 (((List.range blocks).foldl absorb H.capacity.toList).drop 9)

/-- A tweak is written as two base-p digits, the lower first. -/
def tweak (t : Nat) : List F := [(t : F), ((t / p : Nat) : F)]

/-- So many base-p digits of an integer, the lowest first. -/
def limbs (count x : Nat) : Vector F count := vec count fun i => ((x / p ^ i : Nat) : F)

/-- The hash of two nodes of a key. -/
def Hashes.node (H : Hashes) (par : Par) (t : Nat) (left right : Digest) : Digest :=
  H.c24 (par.toList ++ tweak t ++ left.toList ++ right.toList)

end Formal
