import Formal.Extract
import Formal.Facts.Bus
import Formal.Tables.OneTime

/-! What a required `OneTime` means. -/

namespace Formal.Trace.Proves
open Tables
variable {suite : Suite} {H : Hashes} {statement : Statement} {trace : Trace}
variable (proves : trace.Proves suite H statement)
include proves

/-- Only the one-time table sends `Hashed`, and each row under its own number. -/
theorem isClosed {row : Row} (member : row ∈ trace.rows .oneTime) : OneTime.IsClosed row := by
  let isOwn : Fact Expr → Bool
    | .hashed (.cell .row) .. => true
    | _ => false
  have onlyHere : ∀ id ∈ TableId.all, ∀ message ∈ id.sends,
      message.2.encode.1 = 0 → id = .oneTime ∧ isOwn message.2 := by
    subst isOwn
    decide +kernel
  have numbered {fact : Fact Expr} (own : isOwn fact) (row : Row) :
      (fact.map row.eval).encode.2.head? = some (row.number : F) := by
    unfold isOwn at own
    split at own
    · rfl
    · contradiction
  intro message sent nonzero unsigned
  have onBus : message.2.encode.1 = 0 := by
    rcases OneTime.mem_sends.1 sent with ⟨_, _, rfl | rfl⟩ | ⟨_, _, rfl⟩ | rfl <;>
      first | rfl | contradiction
  obtain ⟨id, twin, member', other, sent', same, counts⟩ := proves.twin member sent nonzero
  obtain ⟨rfl, own⟩ := onlyHere id id.mem_all other sent' <| by
    simpa only [Fact.encode_map, onBus] using congrArg (·.encode.1) same
  have number := numbered own twin
  rw [same, numbered (onlyHere .oneTime (by decide) message sent onBus).2] at number
  obtain rfl := proves.row_eq member member' (Option.some.inj number)
  exact ⟨other, sent', same, counts⟩

theorem wots_leaf {use : Use} {payload : Payload} {par : Par} {leaf : Digest}
    (required : trace.Required (.oneTime use.context payload par leaf)) :
    (trace.wots (.oneTime use.context payload par leaf)).leaf H par use payload = some leaf := by
  obtain ⟨row, found, member, same⟩ := find?_of_exists
    (P := fun row : Row => .oneTime use.context payload par leaf = OneTime.signed.map row.eval) <|
      by
      obtain ⟨row, member, same | ⟨_, _, wrong⟩⟩ := proves.provider required
      · exact ⟨row, member, same⟩
      · cases wrong
  rw [Trace.wots, found]
  obtain ⟨tweaks, rfl, rfl, rfl⟩ := Fact.oneTime.inj same
  exact OneTime.signature_leaf (proves.meets member) (proves.isClosed member) tweaks.symm
    proves.capacity

end Formal.Trace.Proves
