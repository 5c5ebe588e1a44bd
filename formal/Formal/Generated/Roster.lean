/- Written by `cargo run -p hq-export definitions`. Do not edit. -/
import Formal.Rules

namespace Formal.Generated.Roster
open Cell
set_option compiler.extract_closed false

def «narrow inputs» : List (List Form) := []

def «wide inputs» : List (List Form) := [
  [[⟨257, one⟩], [⟨1, col 1⟩], [⟨1, col 2⟩], [⟨1, col 3⟩], [⟨1, col 4⟩], [⟨1, col 5⟩], [⟨1, col 6⟩], [⟨1, col 7⟩], [⟨1, col 8⟩], [⟨1, col 9⟩], [⟨1, col 10⟩], [⟨1, col 11⟩], [⟨1, col 12⟩], [⟨1, col 13⟩], [⟨1, col 14⟩], [⟨1, col 15⟩], [⟨1, col 16⟩], [⟨1, col 17⟩], [⟨1, col 18⟩], [], [], [], [], []],]

def «active» : List Product := [
  ⟨[⟨1, col 0⟩], [⟨1, col 0⟩], [⟨1, col 0⟩]⟩,]

def «padding is unused» : List Product := [
  ⟨[⟨1, one⟩, ⟨-1, col 0⟩], [⟨1, col 19⟩], []⟩,
  ⟨[⟨1, one⟩, ⟨-1, col 0⟩], [⟨1, col 20⟩], []⟩,]

def «messages» : List BusMessage := [
  ⟨5, [⟨-1, col 21⟩], [[], [], [⟨1, pub 8⟩], [⟨1, pub 9⟩], [⟨1, pub 10⟩], [⟨1, pub 11⟩], [⟨1, pub 12⟩], [⟨1, pub 13⟩], [⟨1, pub 14⟩], [⟨1, pub 15⟩]]⟩,
  ⟨5, [⟨1, col 0⟩], [[⟨1, col 1⟩], [⟨1, col 2⟩], [⟨257, one⟩, ⟨1, wide 0 0⟩], [⟨1, col 1⟩, ⟨1, wide 0 1⟩], [⟨1, col 2⟩, ⟨1, wide 0 2⟩], [⟨1, col 3⟩, ⟨1, wide 0 3⟩], [⟨1, col 4⟩, ⟨1, wide 0 4⟩], [⟨1, col 5⟩, ⟨1, wide 0 5⟩], [⟨1, col 6⟩, ⟨1, wide 0 6⟩], [⟨1, col 7⟩, ⟨1, wide 0 7⟩]]⟩,
  ⟨5, [⟨-1, col 19⟩], [[⟨1, col 1⟩, ⟨1, one⟩], [⟨2, col 2⟩], [⟨1, col 3⟩], [⟨1, col 4⟩], [⟨1, col 5⟩], [⟨1, col 6⟩], [⟨1, col 7⟩], [⟨1, col 8⟩], [⟨1, col 9⟩], [⟨1, col 10⟩]]⟩,
  ⟨5, [⟨-1, col 20⟩], [[⟨1, col 1⟩, ⟨1, one⟩], [⟨2, col 2⟩, ⟨1, one⟩], [⟨1, col 11⟩], [⟨1, col 12⟩], [⟨1, col 13⟩], [⟨1, col 14⟩], [⟨1, col 15⟩], [⟨1, col 16⟩], [⟨1, col 17⟩], [⟨1, col 18⟩]]⟩,]

def table (_suite : Suite) : Table :=
  ⟨«narrow inputs», «wide inputs», [«active», «padding is unused»], «messages»⟩

end Formal.Generated.Roster
