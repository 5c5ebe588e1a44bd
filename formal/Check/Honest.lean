import Check.Vectors
import Formal.Extract

/-! The theorem's hypotheses and its extractor, run on a trace that the prover made. -/

namespace Formal

structure Member where
  kind : Kind
  public_key : Hex
  deriving Lean.FromJson

structure StoredClaim where
  slot : Nat
  message : Hex
  signers : List Nat
  deriving Lean.FromJson

structure StoredRow where
  columns : Array F
  narrow : Array (Array F)
  wide : Array (Array F)
  deriving Lean.FromJson, Inhabited

structure StoredStatement where
  members : List Member
  claims : List StoredClaim
  publicValues : Array F
  deriving Lean.FromJson

/-- What `hq-export traces` prints for each suite. -/
structure Sample where
  statement : StoredStatement
  /-- By claim, and then by signer. -/
  signatures : List Hex
  tables : Array (Array StoredRow)
  otherStatements : List StoredStatement
  deriving Lean.FromJson

def StoredStatement.parsed (stored : StoredStatement) : Statement where
  committee := stored.members.filterMap fun member =>
    (Read.key member.kind).whole member.public_key.bytes
  claims := stored.claims.map fun claim =>
    ⟨claim.slot, littleEndian claim.message.bytes, claim.signers⟩

def Sample.trace (sample : Sample) : Trace :=
  let rows (id : TableId) := sample.tables[id.ctorIdx]!
  { pub := (sample.statement.publicValues[·]!)
    height := fun id => (rows id).size
    col := fun id row index => (rows id)[row]!.columns[index]!
    narrow := fun id row hash element => (rows id)[row]!.narrow[hash]![element]!
    wide := fun id row hash element => (rows id)[row]!.wide[hash]![element]! }

instance (H : Hashes) (table : Table) (row : Row) : Decidable (row.Meets H table) :=
  have {w : Nat} (permute : Vector F w → Vector F w) count outputs hashes :
      Decidable (row.Permutes permute count outputs hashes) := List.decidableBAll _ _
  decidable_of_iff (_ ∧ _ ∧ _)
    (⟨fun ⟨a, b, c⟩ => ⟨a, b, c⟩, fun ⟨a, b, c⟩ => ⟨a, b, c⟩⟩ :
      row.Permutes H.narrow 8 row.narrow table.narrowInputs ∧
        row.Permutes H.wide 17 row.wide table.wideInputs ∧
        (∀ named ∈ table.products, ∀ product ∈ named,
          row.value product.a * row.value product.b = row.value product.c) ↔ _)

instance (messages : List (F × Nat × List F)) : Decidable (IsBalanced messages) :=
  List.decidableBAll _ _

def given (what : String) (claim : Prop) [Decidable claim] : Except String (PLift claim) :=
  if holds : claim then pure ⟨holds⟩ else throw what

/-- The theorem's own hypotheses, or the name of the first that fails. -/
def hypotheses (suite : Suite) (H : Hashes) (statement : Statement) (trace : Trace) :
    Except String (PLift (trace.Proves suite H statement)) := do
  let capacity ← given "capacity" (H.capacity.toList = suite.capacity.map Nat.cast)
  let wellFormed ← given "wellFormed" statement.IsWellFormed
  let publicValues ← given "publicValues" ((vec 17 trace.pub).toList = statement.publicValues H)
  let shape ← given "shape" (TableId.all.map (fun id => (id, trace.height id)) ∈ shapes)
  let rows ← given "rows" (∀ id ∈ TableId.all, ∀ row ∈ trace.rows id, row.Meets H (table suite id))
  let buses ← given "buses" (IsBalanced (trace.messages suite))
  return ⟨capacity.down, wellFormed.down, publicValues.down, shape.down, rows.down, buses.down⟩

def checkSample (suite : Suite) (H : Hashes) (sample : Sample) : IO Unit := do
  ensure "the public values of other statements" <| !sample.otherStatements.isEmpty &&
    sample.otherStatements.all fun other =>
      other.parsed.publicValues H = other.publicValues.toList.take 17
  let (statement, trace) := (sample.statement.parsed, sample.trace)
  let failure (trace : Trace) := match hypotheses suite H statement trace with
    | .ok _ => none
    | .error name => some name
  if let some name := failure trace then ensure s!"the honest trace meets `{name}`" false
  -- So that the evaluation is seen to refuse. Column 1 is hashed, and column 0 only counts a fact.
  for (column, name) in [(1, "rows"), (0, "buses")] do
    let col id row index :=
      trace.col id row index + if (id, row, index) = (.oneTime, 0, column) then 1 else 0
    ensure s!"a changed cell breaks `{name}`" (failure { trace with col } == some name)

  let signers := statement.claims.flatMap fun claim => claim.signers.map (claim, ·)
  ensure "each signer has a signature"
    (0 < signers.length && signers.length == sample.signatures.length)
  for (claim, member) in signers, stored in sample.signatures do
    ensure s!"member {member}'s own signature is extracted" <|
      statement.committee[member]?.any fun key =>
      ((Read.signature key.kind).whole stored.bytes).any fun signature =>
        extract suite H statement trace claim member key = some (.signature signature)
  IO.println s!"a real trace meets the hypotheses, and gives back its {signers.length} signatures"

end Formal
