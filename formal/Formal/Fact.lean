import Formal.Lemmas.Rules
import Formal.Spec.Statement

/-! The facts that the buses carry, with their fields by name. -/

namespace Formal
variable {α β : Type}

structure Vote (α : Type) where
  message : Vector α 9
  slotLow : α
  slotHigh : α
  slotRow : α
  deriving DecidableEq

/-- The tweaks of a one-time signature, each in two digits. -/
structure Context (α : Type) where
  messageLow : α
  messageHigh : α
  messageSuffix : α
  chainLow : α
  chainHigh : α
  carryAt : α
  leafLow : α
  leafHigh : α
  deriving DecidableEq

def Use.context (use : Use) : Context F :=
  ⟨use.messageTweak, (use.messageTweak / p : Nat), use.messageSuffix, use.chainTweak,
    (use.chainTweak / p : Nat), carryAt use.chainTweak, use.leafTweak, (use.leafTweak / p : Nat)⟩

inductive Fact (α : Type)
  | hashed (row steps place : α) (value : Vector α 8)
  | oneTime (context : Context α) (payload : Vector α 9) (par : Vector α 5) (leaf : Vector α 8)
  | slot (row low high : α) (digest : Vector α 8)
  | tweaks (row : α) (tweaks : List α)
  | reached (vote : Vote α) (par : Vector α 5) (side block position : α) (node : Vector α 8)
  | seat (depth index : α) (digest : Vector α 8)
  | signed (vote : Vote α) (member : α)
  | entry (list rank : α) (record : List α)
  | prefix (following : α) (digest : Vector α 8)
  deriving DecidableEq

def Vote.fields (vote : Vote α) : List α :=
  vote.message.toList ++ [vote.slotLow, vote.slotHigh, vote.slotRow]

def Context.fields (c : Context α) : List α :=
  [c.messageLow, c.messageHigh, c.messageSuffix, c.chainLow, c.chainHigh, c.carryAt, c.leafLow,
    c.leafHigh]

/-- Its bus and its fields. -/
def Fact.encode : Fact α → Nat × List α
  | hashed row steps place value => (0, [row, steps, place] ++ value.toList)
  | oneTime context payload par leaf =>
    (1, context.fields ++ payload.toList ++ par.toList ++ leaf.toList)
  | slot row low high digest => (2, [row, low, high] ++ digest.toList)
  | tweaks row all => (3, row :: all)
  | reached vote par side block position node =>
    (4, vote.fields ++ par.toList ++ [side, block, position] ++ node.toList)
  | seat depth index digest => (5, [depth, index] ++ digest.toList)
  | signed vote member => (6, vote.fields ++ [member])
  | entry list rank record => (7, [list, rank] ++ record)
  | «prefix» following digest => (8, following :: digest.toList)

@[simp] def Vote.map (f : α → β) (vote : Vote α) : Vote β :=
  ⟨vote.message.map f, f vote.slotLow, f vote.slotHigh, f vote.slotRow⟩

@[simp] def Context.map (f : α → β) (c : Context α) : Context β :=
  ⟨f c.messageLow, f c.messageHigh, f c.messageSuffix, f c.chainLow, f c.chainHigh, f c.carryAt,
    f c.leafLow, f c.leafHigh⟩

@[simp] def Fact.map (f : α → β) : Fact α → Fact β
  | hashed row steps place value => hashed (f row) (f steps) (f place) (value.map f)
  | oneTime context payload par leaf =>
    oneTime (context.map f) (payload.map f) (par.map f) (leaf.map f)
  | slot row low high digest => slot (f row) (f low) (f high) (digest.map f)
  | tweaks row all => tweaks (f row) (all.map f)
  | reached vote par side block position node =>
    reached (vote.map f) (par.map f) (f side) (f block) (f position) (node.map f)
  | seat depth index digest => seat (f depth) (f index) (digest.map f)
  | signed vote member => signed (vote.map f) (f member)
  | entry list rank record => entry (f list) (f rank) (record.map f)
  | «prefix» following digest => «prefix» (f following) (digest.map f)

theorem Fact.encode_map (f : α → β) (fact : Fact α) :
    (fact.map f).encode = (fact.encode.1, fact.encode.2.map f) := by
  cases fact <;> simp [encode, Vote.fields, Context.fields, Vector.toList_map]

theorem Fact.encode_inj {a b : Fact α} : a.encode = b.encode ↔ a = b := by
  refine ⟨fun h => ?_, congrArg _⟩
  cases a <;> cases b <;>
    simp [encode, Vote.fields, Context.fields, toList_append_inj, Vector.toList_inj] at h <;>
    grind [cases Vote, cases Context]

/-- A vote in the 12 columns from `start` on. -/
def voteAt (start : Nat) : Vote Expr :=
  ⟨cols 9 start, col (start + 9), col (start + 10), col (start + 11)⟩

def Row.vote (row : Row) (start : Nat) : Vote F :=
  ⟨row.cols 9 start, row.col (start + 9), row.col (start + 10), row.col (start + 11)⟩

@[simp↓] theorem eval_vote {row : Row} {start : Nat} :
    (voteAt start).map row.eval = row.vote start := by
  simp [voteAt, Row.vote]

/-- All of a table's messages, each as a count and a fact. -/
abbrev Sends := List (Expr × Fact Expr)

abbrev Table.SendsOnly (table : Table) (sends : Sends) : Prop :=
  agree (fun (count, fact) message => fact.encode.1 == message.bus && count.is message.count &&
    agree Expr.is fact.encode.2 message.fields) sends table.messages

def Row.sent (row : Row) (sends : Sends) : List (F × Fact F) :=
  sends.map fun (count, fact) => (row.eval count, fact.map row.eval)

/-- Every message of the row is a requirement with a count of 0 or 1, or has a fact in `provides`.
-/
def Row.ProvidesOnly (row : Row) (sends : Sends) (provides : Fact F → Prop) : Prop :=
  ∀ message ∈ sends, ¬ IsBit (row.eval message.1) → provides (message.2.map row.eval)

/-- Each fact that the row sends with a count of 1 is in `required`. -/
def Row.Requires (row : Row) (sends : Sends) (required : Fact F → Prop) : Prop :=
  ∀ message ∈ sends, row.eval message.1 = 1 → required (message.2.map row.eval)

end Formal
