import Formal.Tables.Bpqs
import Formal.Tables.OneTime.Layout
import Formal.Tables.Run
import Formal.Tables.Xmss
import Formal.Trace

/-!
The extractor: from a trace to a signer's signature, or to a break of the hash.

It only looks rows up and copies their cells. It searches nothing but the trace and the hashes that
the verifier computes itself, so its time is a small polynomial in their size.
-/

namespace Formal
open Tables

/-- The signature in the one-time row that provides `fact`. -/
def Trace.wots (trace : Trace) (fact : Fact F) : Wots :=
  ((trace.rows .oneTime).find? fun row => fact = OneTime.signed.map row.eval).elim default
    OneTime.signature

/-- The siblings in the XMSS row that provides `fact`, and the signature that this row requires. -/
def Trace.xmss (trace : Trace) (fact : Fact F) : Xmss :=
  ((trace.rows .xmss).find? (Xmss.Provides · fact)).elim default fun row =>
    ⟨trace.wots (Xmss.signed.map row.eval), Tables.Xmss.siblings row⟩

def Trace.bpqsRow (trace : Trace) (fact : Fact F) : Option Row :=
  (trace.rows .bpqs).find? (Bpqs.Provides · fact)

/-- Follows at most so many BPQS rows down from the one that provides `fact`. -/
def Trace.path (trace : Trace) : (rows : Nat) → Fact F → Path
  | 0, _ => default
  | rows + 1, fact => (trace.bpqsRow fact).elim default fun row =>
    let wots (fact : Fact Expr) := trace.wots (fact.map row.eval)
    let below (fact : Fact Expr) := trace.path rows (fact.map row.eval)
    if row.eval Bpqs.join = 1 then .join (wots Bpqs.onMessage) (row.cols 8 43)
    else if row.eval Bpqs.last = 1 then .last (wots Bpqs.onMessage)
    else if row.eval Bpqs.xmss = 1 then
      .xmss (row.cols 8 35) (row.cols 5 43) (trace.xmss (Bpqs.inner.map row.eval))
    else if row.eval Bpqs.climb = 1 then .climb (row.cols 8 35) (below Bpqs.next)
    else .certify (wots Bpqs.onNextBlock) (below Bpqs.nextBlock)

def Trace.bpqs (trace : Trace) (fact : Fact F) : Bpqs :=
  let path := trace.path (trace.rows .bpqs).length
  (trace.bpqsRow fact).elim default fun row =>
    if row.eval Bpqs.pairLeft = 1 then .left (path (Bpqs.leftTop.map row.eval)) (row.cols 8 43)
    else if row.eval Bpqs.pairRight = 1 then
      .right (row.cols 8 35) (path (Bpqs.rightTop.map row.eval))
    else .single (path fact)

/-- The signature on `vote` that leads to the root of `key`. -/
def Trace.signature (trace : Trace) (vote : Vote F) (key : Key) : Signature :=
  match key.kind with
  | .xmss => .xmss (trace.xmss (.reached vote key.par 3 0 32 key.root))
  | .bpqs => .bpqs (trace.bpqs (.reached vote key.par 0 0 0 key.root))

def Trace.runRow (trace : Trace) (record : List F) : Option Row :=
  (trace.rows .run).find? fun row => row.eval Run.active = 1 ∧ record = Run.record.map row.eval

/-- The tables that open what the verifier has hashed. -/
def openers : List TableId := [.signer, .roster, .slot, .run, .list]

def Trace.inputs (trace : Trace) (suite : Suite) : List (Vector F 24) :=
  openers.flatMap fun id => (trace.rows id).flatMap fun row =>
    (table suite id).wideInputs.map fun forms => pad 24 (forms.map row.value)

def listInputs (H : Hashes) (tag : F) (entries : List (List F)) : List (List F) :=
  entries.zipIdx.map fun (entry, before) => step tag entry (listDigest H tag (entries.take before))

/-- All that is hashed on the way to the public values. -/
def Statement.inputs (H : Hashes) (statement : Statement) : List (List F) :=
  let committee := statement.committee
  (List.range (committee.depth + 1)).flatMap
      (fun height => (List.range committee.length).filterMap (committee.input H height)) ++
    statement.claims.flatMap
      (fun claim => claim.subjectInput H :: listInputs H 258 (slotBlocks claim.slot)) ++
    listInputs H 260 (statement.records H)

inductive Extracted
  | signature (signature : Signature)
  | collision (a b : Vector F 24)
  /-- A list's digest starts from zero, so an input that hashes to zero cuts a list short. -/
  | zero (input : Vector F 24)
  deriving DecidableEq

/-- One of `ours` that hashes to zero, or to the same as a different one of `theirs`. -/
def findBreak (H : Hashes) (ours theirs : List (Vector F 24)) : Option Extracted :=
  let hashed := theirs.map fun b => (b, compress H.wide b)
  ours.findSome? fun a =>
    let digest := compress H.wide a
    if digest = pad 8 [] then some (.zero a)
    else (hashed.find? fun b => b.2 = digest ∧ a ≠ b.1).map (.collision a ·.1)

def extract (suite : Suite) (H : Hashes) (statement : Statement) (trace : Trace) (claim : Claim)
    (member : Nat) (key : Key) : Option Extracted :=
  (findBreak H ((statement.inputs H).map (pad 24)) (trace.inputs suite)).or <|
    (trace.runRow (claim.record H (member / 30))).map fun row =>
      .signature (trace.signature (row.vote 1) key)

end Formal
