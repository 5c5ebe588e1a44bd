import Formal.Spec.Committee

/-!
A statement, and the public values that stand for it. See "The statement" in `docs/circuit.md`.
-/

namespace Formal

/-- These members signed this message at this slot. -/
structure Claim where
  slot : Nat
  /-- Its 32 bytes, read as little-endian. -/
  message : Nat
  signers : List Nat

structure Statement where
  committee : Committee
  claims : List Claim

/-- What the proof needs of the checks that the verifier makes before it looks at a STARK. -/
def Statement.IsWellFormed (statement : Statement) : Prop :=
  statement.committee.length ≤ 2 ^ 20 ∧
    ∀ claim ∈ statement.claims, ∀ member ∈ claim.signers, member < statement.committee.length
  deriving Decidable

/-- What is hashed to add an entry to a digest. -/
def step (tag : F) (entry : List F) (before : Digest) : List F :=
  tag :: (pad 15 entry).toList ++ before.toList

def listDigest (H : Hashes) (tag : F) (entries : List (List F)) : Digest :=
  entries.foldl (fun before entry => H.c24 (step tag entry before)) (pad 8 [])

/-- The first place whose tweak has carried into its high digit. A place adds 256 to a tweak. -/
def carryAt (chainTweak : Nat) : Nat := min ((p - chainTweak % p + 255) / 256) (46 * 256)

/-- The parent's tweak, and whether the path comes from the right. -/
def turn (slot level : Nat) : List F :=
  tweak (treeTweak (level + 1) (slot / 2 ^ (level + 1))) ++ [((slot / 2 ^ level % 2 : Nat) : F)]

def slotTweaks (slot : Nat) : List F :=
  let use := Use.ofSlot slot
  tweak use.messageTweak ++ tweak use.chainTweak ++ [(carryAt use.chainTweak : F)] ++
    tweak use.leafTweak ++ (List.range 32).flatMap (turn slot)

def slotFields (slot : Nat) : List F :=
  ((slot % 2 ^ 8 : Nat) : F) :: ((slot / 2 ^ 8 : Nat) : F) :: slotTweaks slot

/-- The slot's 105 fields, in 7 blocks. -/
def slotBlocks (slot : Nat) : List (List F) :=
  (List.range 7).map fun block => (pad 15 ((slotFields slot).drop (15 * block))).toList

def Claim.subjectInput (H : Hashes) (claim : Claim) : List F :=
  step 259 (limbs 9 claim.message).toList (listDigest H 258 (slotBlocks claim.slot))

/-- The integer that has these bits, the lowest first. -/
def ofBits : List Bool → Nat
  | [] => 0
  | bit :: higher => bit.toNat + 2 * ofBits higher

/-- A subject, the number of a run of 30 members, and which of them signed. -/
def Claim.record (H : Hashes) (claim : Claim) (run : Nat) : List F :=
  let bits := (List.range 30).map fun i => decide (30 * run + i ∈ claim.signers)
  (H.c24 (claim.subjectInput H)).toList ++ [(run : F), (ofBits bits : F)]

def Statement.records (H : Hashes) (statement : Statement) : List (List F) :=
  statement.claims.flatMap fun claim => (claim.signers.map (· / 30)).eraseDups.map (claim.record H)

/-- The first 17 public values. No rule of a flat proof reads the others. -/
def Statement.publicValues (H : Hashes) (statement : Statement) : List F :=
  (listDigest H 260 (statement.records H)).toList ++ (statement.committee.root H).toList ++
    [(statement.committee.depth : F)]

end Formal
