/- Written by `cargo run -p hq-export definitions`. Do not edit. -/
import Formal.Rules

namespace Formal.Generated.Signer
open Cell
set_option compiler.extract_closed false

def «narrow inputs» : List (List Form) := []

def «wide inputs» : List (List Form) := [
  [[⟨256, one⟩], [⟨1, col 14⟩], [⟨1, col 15⟩], [⟨1, col 16⟩], [⟨1, col 17⟩], [⟨1, col 18⟩], [⟨1, col 19⟩], [⟨1, col 20⟩], [⟨1, col 21⟩], [⟨1, col 22⟩], [⟨1, col 23⟩], [⟨1, col 24⟩], [⟨1, col 25⟩], [⟨1, col 26⟩], [⟨1, col 27⟩], [], [], [], [], [], [], [], [], []],]

def «active» : List Product := [
  ⟨[⟨1, col 0⟩], [⟨1, col 0⟩], [⟨1, col 0⟩]⟩,]

def «messages» : List BusMessage := [
  ⟨5, [⟨1, col 0⟩], [[⟨1, pub 16⟩], [⟨1, col 13⟩], [⟨256, one⟩, ⟨1, wide 0 0⟩], [⟨1, col 14⟩, ⟨1, wide 0 1⟩], [⟨1, col 15⟩, ⟨1, wide 0 2⟩], [⟨1, col 16⟩, ⟨1, wide 0 3⟩], [⟨1, col 17⟩, ⟨1, wide 0 4⟩], [⟨1, col 18⟩, ⟨1, wide 0 5⟩], [⟨1, col 19⟩, ⟨1, wide 0 6⟩], [⟨1, col 20⟩, ⟨1, wide 0 7⟩]]⟩,
  ⟨4, [⟨1, col 0⟩], [[⟨1, col 1⟩], [⟨1, col 2⟩], [⟨1, col 3⟩], [⟨1, col 4⟩], [⟨1, col 5⟩], [⟨1, col 6⟩], [⟨1, col 7⟩], [⟨1, col 8⟩], [⟨1, col 9⟩], [⟨1, col 10⟩], [⟨1, col 11⟩], [⟨1, col 12⟩], [⟨1, col 23⟩], [⟨1, col 24⟩], [⟨1, col 25⟩], [⟨1, col 26⟩], [⟨1, col 27⟩], [⟨3, one⟩, ⟨-3, col 14⟩], [], [⟨32, one⟩, ⟨-32, col 14⟩], [⟨1, col 15⟩], [⟨1, col 16⟩], [⟨1, col 17⟩], [⟨1, col 18⟩], [⟨1, col 19⟩], [⟨1, col 20⟩], [⟨1, col 21⟩], [⟨1, col 22⟩]]⟩,
  ⟨6, [⟨-1, col 0⟩], [[⟨1, col 1⟩], [⟨1, col 2⟩], [⟨1, col 3⟩], [⟨1, col 4⟩], [⟨1, col 5⟩], [⟨1, col 6⟩], [⟨1, col 7⟩], [⟨1, col 8⟩], [⟨1, col 9⟩], [⟨1, col 10⟩], [⟨1, col 11⟩], [⟨1, col 12⟩], [⟨1, col 13⟩]]⟩,]

def table (_suite : Suite) : Table :=
  ⟨«narrow inputs», «wide inputs», [«active»], «messages»⟩

end Formal.Generated.Signer
