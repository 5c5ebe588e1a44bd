import Formal.Fact
import Formal.Generated.Run
import Formal.Lemmas.Bits

/-! A run row makes one record. -/

namespace Formal.Tables.Run
variable {suite : Suite} {H : Hashes} {row : Row} {required : Fact F → Prop}
open Generated.Run (table)

abbrev active := col 0
abbrev slotDigest := cols 8 13
abbrev run := col 21
abbrev bit (offset : Nat) := col (22 + offset)

def input : List Expr := stepOf 259 (cols 9 1).toList slotDigest

def record : List Expr := (compressed (.wide 0) input).toList ++ [run, binary 30 22]

abbrev slot : Fact Expr := .slot (col 12) (col 10) (col 11) slotDigest
abbrev signed (offset : Nat) : Fact Expr := .signed (voteAt 1) (30 • run + .num offset)
abbrev entry : Fact Expr := .entry 260 0 record

def sends : Sends :=
  (active, slot) :: (List.range 30).map (fun offset => (bit offset, signed offset)) ++
    [(0 - active, entry)]

theorem sendsOnly : (table suite).SendsOnly sends := by look_up suite

theorem hashes : takes (table suite).wideInputs 24 0 input := by look_up suite

theorem bits (meets : row.Meets H (table suite)) : row.HasBits 30 22 :=
  meets.bits (by look_up suite)

def Provides (row : Row) (fact : Fact F) : Prop := row.eval active = 1 ∧ fact = entry.map row.eval

theorem providesOnly (meets : row.Meets H (table suite)) :
    row.ProvidesOnly sends (Provides row) := by
  have flag := (meets.one (rule := .bit active) (by look_up suite)).isBit
  simp only [Row.ProvidesOnly, sends, List.forall_mem_cons, List.forall_mem_append,
    List.forall_mem_map, List.mem_range]
  exact ⟨⟨(absurd flag ·), fun i h => (absurd (bits meets i h) ·)⟩, fun h => ⟨flag.eq_one h, rfl⟩,
    by simp⟩

theorem slot_required (requires : row.Requires sends required) (isActive : row.eval active = 1) :
    required (slot.map row.eval) :=
  requires (active, slot) (by simp [sends]) isActive

theorem signed_required (requires : row.Requires sends required) {offset : Nat} (h : offset < 30)
    (isSet : row.eval (bit offset) = 1) : required ((signed offset).map row.eval) :=
  requires (bit offset, signed offset)
    (List.mem_append_left _ (.tail _ (List.mem_map.2 ⟨offset, by simpa, rfl⟩))) isSet

end Formal.Tables.Run
