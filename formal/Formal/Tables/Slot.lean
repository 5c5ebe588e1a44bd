import Formal.Fact
import Formal.Generated.Slot
import Formal.Lemmas.Bits

/-! A slot row hashes one slot's fields. -/

namespace Formal.Tables.Slot
variable {suite : Suite} {H : Hashes} {row : Row}
open Generated.Slot (table)

/-- The digest of the blocks before this one. -/
def before : (block : Nat) → Vector Expr 8
  | 0 => vec 8 fun _ => 0
  | block + 1 => cols 8 (105 + 8 * block)

def input (block : Nat) : List Expr := stepOf 258 (cols 15 (15 * block)).toList (before block)

abbrev after (block : Nat) := compressed (.wide block) (input block)

abbrev slot : Fact Expr := .slot (.cell .row) (col 0) (col 1) (after 6)
abbrev tweaks : Fact Expr := .tweaks (.cell .row) (cols 103 2).toList

def sends : Sends := [(0 - col 153, slot), (0 - col 154, tweaks)]

theorem sendsOnly : (table suite).SendsOnly sends := by look_up suite

theorem hashes : ∀ block ∈ List.range 7, takes (table suite).wideInputs 24 block (input block) := by
  look_up suite

def Provides (row : Row) (fact : Fact F) : Prop :=
  fact = slot.map row.eval ∨ fact = tweaks.map row.eval

theorem providesOnly : row.ProvidesOnly sends (Provides row) := by
  simp only [Row.ProvidesOnly, sends, List.forall_mem_cons]
  exact ⟨fun _ => .inl rfl, fun _ => .inr rfl, by simp⟩

theorem linked (meets : row.Meets H (table suite)) {block : Nat} (h : block < 6) :
    (after block).map row.eval = (before (block + 1)).map row.eval := by
  rw [eval_digest, before, eval_cols]
  refine vec_inj.2 fun i hi => ?_
  have := (meets.grid (m := 6) (n := 8)
    (rule := fun block i => .zero (col (105 + 8 * block + i) - element (after block) i))
    (by look_up suite) h hi).isZero
  simp only [eval_sub, eval_col] at this
  grind

end Formal.Tables.Slot
