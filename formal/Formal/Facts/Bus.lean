import Formal.Lemmas.Balance
import Formal.Tables.Bpqs
import Formal.Tables.List
import Formal.Tables.OneTime.Layout
import Formal.Tables.Roster
import Formal.Tables.Run
import Formal.Tables.Signer
import Formal.Tables.Slot
import Formal.Tables.Xmss

/-! Whatever some row requires, some row provides. -/

namespace Formal
open Tables
variable {suite : Suite} {H : Hashes} {statement : Statement} {trace : Trace} {id : TableId}
variable {row : Row}

def TableId.sends : TableId → Sends
  | .oneTime => OneTime.sends
  | .xmss => Tables.Xmss.sends
  | .bpqs => Tables.Bpqs.sends
  | .signer => Signer.sends
  | .roster => Roster.sends
  | .slot => Slot.sends
  | .run => Run.sends
  | .list => Tables.List.sends

def TableId.Provides : TableId → Row → Fact F → Prop
  | .oneTime => OneTime.Provides
  | .xmss => Tables.Xmss.Provides
  | .bpqs => Tables.Bpqs.Provides
  | .signer => Signer.Provides
  | .roster => Roster.Provides
  | .slot => Slot.Provides
  | .run => Run.Provides
  | .list => Tables.List.Provides

/-- Some row sends the fact with a count of 1. -/
def Trace.Required (trace : Trace) (fact : Fact F) : Prop :=
  ∃ id, ∃ row ∈ trace.rows id, ∃ message ∈ id.sends, row.eval message.1 = 1 ∧
    message.2.map row.eval = fact

theorem Trace.requires (member : row ∈ trace.rows id) : row.Requires id.sends trace.Required :=
  fun message sent one => ⟨id, row, member, message, sent, one, rfl⟩

theorem TableId.mem_all (id : TableId) : id ∈ TableId.all := by cases id <;> decide

theorem Trace.pub_eq (member : row ∈ trace.rows id) : row.pub = trace.pub := by
  obtain ⟨_, _, rfl⟩ := List.mem_map.1 member
  rfl

theorem messages_eq : (table suite id).messages.map row.message =
    id.sends.map fun message => (row.eval message.1, (message.2.map row.eval).encode) := by
  have only : (table suite id).SendsOnly id.sends :=
    match id with
    | .oneTime => OneTime.sendsOnly (suite := suite)
    | .xmss => Tables.Xmss.sendsOnly (suite := suite)
    | .bpqs => Tables.Bpqs.sendsOnly (suite := suite)
    | .signer => Signer.sendsOnly (suite := suite)
    | .roster => Roster.sendsOnly (suite := suite)
    | .slot => Slot.sendsOnly (suite := suite)
    | .run => Run.sendsOnly (suite := suite)
    | .list => Tables.List.sendsOnly (suite := suite)
  refine map_eq_of_agree (fun sent message same => ?_) only
  simp only [Bool.and_eq_true, beq_iff_eq] at same
  rw [Row.message, Fact.encode_map, same.1.1, Expr.value_eq same.1.2, values_eq same.2]

theorem mem_messages {message : F × Nat × List F} : message ∈ trace.messages suite ↔
    ∃ id, ∃ row ∈ trace.rows id, ∃ sent ∈ id.sends,
      (row.eval sent.1, (sent.2.map row.eval).encode) = message := by
  simp only [Trace.messages, messages_eq, List.mem_flatMap, List.mem_map, TableId.mem_all, true_and]

namespace Trace.Proves
variable (proves : trace.Proves suite H statement)
include proves

theorem meets (member : row ∈ trace.rows id) : row.Meets H (table suite id) :=
  proves.rows id id.mem_all row member

theorem height_le (id : TableId) : trace.height id ≤ 2 ^ 18 :=
  (by decide +kernel : ∀ shape ∈ shapes, ∀ entry ∈ shape, entry.2 ≤ 2 ^ 18) _ proves.shape
    (id, trace.height id) (List.mem_map_of_mem id.mem_all)

theorem has_list_row : 0 < trace.height .list :=
  (by decide +kernel : ∀ shape ∈ shapes, ∀ entry ∈ shape, entry.1 = .list → 0 < entry.2) _
    proves.shape
    (.list, trace.height .list) (List.mem_map_of_mem (TableId.mem_all _)) rfl

theorem length_le (id : TableId) : (trace.rows id).length ≤ 2 ^ 18 := by
  simpa [Trace.rows] using proves.height_le id

theorem row_eq {other : Row} (a : row ∈ trace.rows id) (b : other ∈ trace.rows id)
    (same : (row.number : F) = other.number) : row = other := by
  obtain ⟨first, low, rfl⟩ := List.mem_map.1 a
  obtain ⟨second, high, rfl⟩ := List.mem_map.1 b
  have := proves.height_le id
  rw [List.mem_range] at low high
  rw [@cast_inj first second same (by omega) (by omega)]

theorem few_messages : (trace.messages suite).length < 2130706433 := by
  have each : ∀ id ∈ TableId.all, id.sends.length ≤ 300 := by decide +kernel
  refine Nat.lt_of_le_of_lt (length_flatMap_le (k := 2 ^ 18 * 300) fun id listed => ?_) (by decide)
  refine Nat.le_trans (length_flatMap_le fun row _ => ?_)
    (Nat.mul_le_mul_right _ (proves.length_le id))
  simpa only [messages_eq, List.length_map] using each id listed

theorem twin {message : Expr × Fact Expr} (member : row ∈ trace.rows id) (sent : message ∈ id.sends)
    (nonzero : row.eval message.1 ≠ 0) :
    ∃ id', ∃ row' ∈ trace.rows id', ∃ other ∈ id'.sends,
      other.2.map row'.eval = message.2.map row.eval ∧
      row'.eval other.1 ≠ 0 ∧ row'.eval other.1 ≠ row.eval message.1 := by
  obtain ⟨_, listed, same, counts⟩ := proves.buses.twin proves.few_messages
    (mem_messages.2 ⟨id, row, member, message, sent, rfl⟩) nonzero
  obtain ⟨id', row', member', other, sent', rfl⟩ := mem_messages.1 listed
  exact ⟨id', row', member', other, sent', Fact.encode_inj.1 same, counts⟩

theorem provided {fact : Fact F} (required : trace.Required fact) :
    ∃ id, ∃ row ∈ trace.rows id, id.Provides row fact := by
  obtain ⟨_, _, member, _, sent, one, rfl⟩ := required
  obtain ⟨id, row, member, other, sent, same, counts⟩ :=
    proves.twin member sent (one ▸ zero_ne_one.symm)
  have only : row.ProvidesOnly id.sends (id.Provides row) :=
    match id, proves.meets member with
    | .oneTime, meets => OneTime.providesOnly (suite := suite) meets
    | .xmss, meets => Tables.Xmss.providesOnly (suite := suite) meets
    | .bpqs, meets => Tables.Bpqs.providesOnly (suite := suite) meets
    | .signer, meets => Signer.providesOnly (suite := suite) meets
    | .roster, meets => Roster.providesOnly (suite := suite) meets
    | .slot, _ => Slot.providesOnly
    | .run, meets => Run.providesOnly (suite := suite) meets
    | .list, meets => Tables.List.providesOnly (suite := suite) meets
  exact ⟨id, row, member, same ▸ only other sent (not_or.2 (one ▸ counts))⟩

/-- Each kind of fact has one table that provides it, but for `Reached`, which has two. -/
theorem provider {fact : Fact F} (required : trace.Required fact) :
    let by_ (id : TableId) := ∃ row ∈ trace.rows id, id.Provides row fact
    match fact with
    | .hashed .. | .oneTime .. => by_ .oneTime
    | .slot .. | .tweaks .. => by_ .slot
    | .reached .. => by_ .xmss ∨ by_ .bpqs
    | .seat .. => by_ .roster
    | .signed .. => by_ .signer
    | .entry .. => by_ .run
    | .prefix .. => by_ .list := by
  obtain ⟨id, row, member, provides⟩ := proves.provided required
  have found : ∃ row ∈ trace.rows id, id.Provides row fact := ⟨row, member, provides⟩
  cases id
  case oneTime => obtain rfl | ⟨_, _, rfl⟩ := provides <;> exact found
  case slot => obtain rfl | rfl := provides <;> exact found
  case roster => obtain rfl | ⟨_, _, _, rfl⟩ := provides <;> exact found
  case xmss => obtain ⟨_, rfl⟩ := provides; exact .inl found
  case bpqs => obtain ⟨_, rfl⟩ := provides; exact .inr found
  all_goals obtain ⟨_, rfl⟩ := provides; exact found

end Trace.Proves
end Formal
