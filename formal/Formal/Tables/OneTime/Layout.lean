import Formal.Fact
import Formal.Generated.OneTime

/-! A one-time row checks a Winternitz signature. These are its columns and its messages. -/

namespace Formal.Tables.OneTime
variable {suite : Suite} {H : Hashes} {row : Row}
open Generated.OneTime (table)

abbrev context : Context Expr := ⟨col 1, col 2, col 3, col 4, col 5, col 6, col 7, col 8⟩
abbrev payload := cols 9 9
abbrev par := cols 5 18
abbrev rho := cols 7 23

/-- The steps of the chains before this one. -/
def soFar : (chain : Nat) → Expr
  | 0 => 0
  | chain + 1 => col (30 + 4 * chain)

abbrev isHashed (chain : Nat) := col (33 + 4 * chain)
abbrev value (step : Nat) := cols 8 (262 + 11 * step)
abbrev place (step : Nat) := col (270 + 11 * step)
abbrev continues (step : Nat) := col (271 + 11 * step)
abbrev carried (step : Nat) := col (272 + 11 * step)
abbrev chainEnd (chain : Nat) := cols 8 (1634 + 8 * chain)

def stepInput (step : Nat) : List Expr :=
  (value step).toList ++ par.toList ++ [col 4 + 256 • place step, col 5 + carried step]

abbrev result (step : Nat) := compressed (.narrow step) (stepInput step)

abbrev leaf : Vector Expr 8 := vec 8 fun i => .cell (.wide 25 (9 + i))

abbrev taken (step : Nat) : Fact Expr :=
  .hashed (.cell .row) (.num step) (place step - 1) (value step)
abbrev given (step : Nat) : Fact Expr :=
  .hashed (.cell .row) (.num (step + 1)) (place step) (result step)
abbrev ended (chain : Nat) : Fact Expr :=
  .hashed (.cell .row) (soFar (chain + 1)) (.num (256 * chain + 7)) (chainEnd chain)
abbrev signed : Fact Expr := .oneTime context payload par leaf

def sends : Sends :=
  (List.range 122).flatMap (fun step => [(continues step, taken step), (0 - 1, given step)]) ++
    (List.range 46).map (fun chain => (isHashed chain, ended chain)) ++ [(0 - col 0, signed)]

theorem sendsOnly : (table suite).SendsOnly sends := by look_up suite

theorem mem_sends {message : Expr × Fact Expr} : message ∈ sends ↔
    (∃ step < 122, message = (continues step, taken step) ∨ message = (0 - 1, given step)) ∨
    (∃ chain < 46, (isHashed chain, ended chain) = message) ∨ message = (0 - col 0, signed) := by
  simp only [sends, List.mem_append, List.mem_flatMap, List.mem_map, List.mem_range, List.mem_cons,
    List.not_mem_nil, or_false, or_assoc]

def Provides (row : Row) (fact : Fact F) : Prop :=
  fact = signed.map row.eval ∨ ∃ step < 122, fact = (given step).map row.eval

theorem providesOnly (meets : row.Meets H (table suite)) :
    row.ProvidesOnly sends (Provides row) := by
  intro message sent provides
  rcases mem_sends.1 sent with ⟨step, h, rfl | rfl⟩ | ⟨chain, h, rfl⟩ | rfl
  · exact absurd (meets.each (rule := fun i => .bit (continues i)) (by look_up suite) h).isBit
      provides
  · exact .inr ⟨step, h, rfl⟩
  · exact absurd (meets.each (rule := fun i => .bit (isHashed i)) (by look_up suite) h).isBit
      provides
  · exact .inl rfl

/-- A chain's digit, or for 46 and 47 one that no chain takes. -/
def digitOf (chain : Nat) : Expr :=
  if chain < 46 then 7 - (soFar (chain + 1) - soFar chain)
  else col (76 + 3 * chain) + 2 • col (77 + 3 * chain) + 4 • col (78 + 3 * chain)

def digits (row : Row) (chain : Nat) : Nat := (row.eval (digitOf chain)).val

/-- The signature in a row: each chain's first step starts from its value, if it has a step. -/
def signature (row : Row) : Wots where
  rho := row.cols 7 23
  values := vec 46 fun chain =>
    (if digits row chain = 7 then chainEnd chain else value (row.eval (soFar chain)).val).map
      row.eval

end Formal.Tables.OneTime
