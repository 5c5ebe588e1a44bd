import Formal.Fact
import Formal.Generated.Signer

/-! A signer row ties a member's seat to the key that a signature reached. -/

namespace Formal.Tables.Signer
variable {suite : Suite} {H : Hashes} {row : Row} {required : Fact F → Prop}
open Generated.Signer (table)

abbrev active := col 0
abbrev member := col 13
abbrev kind := col 14
abbrev root := cols 8 15
abbrev par := cols 5 23

def input : List Expr := [256, kind] ++ root.toList ++ par.toList

abbrev seat : Fact Expr := .seat (.cell (.pub 16)) member (compressed (.wide 0) input)
abbrev reached : Fact Expr := .reached (voteAt 1) par (3 • (1 - kind)) 0 (32 • (1 - kind)) root
abbrev signed : Fact Expr := .signed (voteAt 1) member

def sends : Sends := [(active, seat), (active, reached), (0 - active, signed)]

theorem sendsOnly : (table suite).SendsOnly sends := by look_up suite

theorem hashes : takes (table suite).wideInputs 24 0 input := by look_up suite

def Provides (row : Row) (fact : Fact F) : Prop := row.eval active = 1 ∧ fact = signed.map row.eval

theorem providesOnly (meets : row.Meets H (table suite)) :
    row.ProvidesOnly sends (Provides row) := by
  have bit := (meets.one (rule := .bit active) (by look_up suite)).isBit
  simp only [Row.ProvidesOnly, sends, List.forall_mem_cons]
  exact ⟨(absurd bit ·), (absurd bit ·), fun h => ⟨bit.eq_one h, rfl⟩, by simp⟩

theorem premises (requires : row.Requires sends required) (isActive : row.eval active = 1) :
    required (seat.map row.eval) ∧ required (reached.map row.eval) :=
  ⟨requires (active, seat) (by simp [sends]) isActive,
    requires (active, reached) (by simp [sends]) isActive⟩

end Formal.Tables.Signer
