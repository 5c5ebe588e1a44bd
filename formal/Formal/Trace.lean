import Formal.Generated.Circuit
import Formal.Row
import Formal.Spec.Statement

/-! The theorem's hypotheses: what the proof system must have shown of a trace. -/

namespace Formal

/-- Every cell of a flat proof's tables. -/
structure Trace where
  pub : Nat → F
  height : TableId → Nat
  col : TableId → (row index : Nat) → F
  narrow : TableId → (row hash element : Nat) → F
  wide : TableId → (row hash element : Nat) → F

def Trace.row (trace : Trace) (id : TableId) (number : Nat) : Row :=
  ⟨number, trace.pub, trace.col id number, trace.narrow id number, trace.wide id number⟩

def Trace.rows (trace : Trace) (id : TableId) : List Row :=
  (List.range (trace.height id)).map (trace.row id)

/-- A message's count, and then its bus and its fields. -/
def Row.message (row : Row) (message : BusMessage) : F × Nat × List F :=
  (row.value message.count, message.bus, message.fields.map row.value)

def Trace.messages (trace : Trace) (suite : Suite) : List (F × Nat × List F) :=
  TableId.all.flatMap fun id =>
    (trace.rows id).flatMap fun row => (table suite id).messages.map row.message

/-- The counts of the messages with any one bus and fields add up to zero. -/
def IsBalanced (messages : List (F × Nat × List F)) : Prop :=
  ∀ message ∈ messages, ((messages.filter (·.2 = message.2)).map (·.1)).sum = 0

/-- The protocol's fingerprint cannot tell fields from the same fields with a zero after them.
That makes no difference, since all messages on one bus have one length. -/
theorem one_length_for_each_bus (suite : Suite) : ∀ id ∈ TableId.all,
    ∀ message ∈ (table suite id).messages,
      [11, 30, 11, 104, 28, 10, 13, 12, 9][message.bus]? = some message.fields.length := by
  cases suite <;> decide +kernel

structure Trace.Proves (suite : Suite) (H : Hashes) (statement : Statement) (trace : Trace) :
    Prop where
  /-- The tables have this constant in them. -/
  capacity : H.capacity.toList = suite.capacity.map Nat.cast
  wellFormed : statement.IsWellFormed
  publicValues : (vec 17 trace.pub).toList = statement.publicValues H
  shape : TableId.all.map (fun id => (id, trace.height id)) ∈ shapes
  rows : ∀ id ∈ TableId.all, ∀ row ∈ trace.rows id, row.Meets H (table suite id)
  buses : IsBalanced (trace.messages suite)

end Formal
