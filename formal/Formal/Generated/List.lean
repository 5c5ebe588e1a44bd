/- Written by `cargo run -p hq-export definitions`. Do not edit. -/
import Formal.Rules

namespace Formal.Generated.List
open Cell
set_option compiler.extract_closed false

def «narrow inputs» : List (List Form) := []

def «wide inputs» : List (List Form) := [
  [[⟨260, one⟩], [⟨1, col 12⟩], [⟨1, col 13⟩], [⟨1, col 14⟩], [⟨1, col 15⟩], [⟨1, col 16⟩], [⟨1, col 17⟩], [⟨1, col 18⟩], [⟨1, col 19⟩], [⟨1, col 20⟩], [⟨1, col 21⟩], [], [], [], [], [], [⟨1, col 3⟩], [⟨1, col 4⟩], [⟨1, col 5⟩], [⟨1, col 6⟩], [⟨1, col 7⟩], [⟨1, col 8⟩], [⟨1, col 9⟩], [⟨1, col 10⟩]],]

def «active» : List Product := [
  ⟨[⟨1, col 0⟩], [⟨1, col 0⟩], [⟨1, col 0⟩]⟩,]

def «continues» : List Product := [
  ⟨[⟨1, col 1⟩], [⟨1, col 1⟩], [⟨1, col 1⟩]⟩,]

def «starts from zero» : List Product := [
  ⟨[⟨1, col 0⟩, ⟨-1, col 1⟩], [⟨1, col 3⟩], []⟩,
  ⟨[⟨1, col 0⟩, ⟨-1, col 1⟩], [⟨1, col 4⟩], []⟩,
  ⟨[⟨1, col 0⟩, ⟨-1, col 1⟩], [⟨1, col 5⟩], []⟩,
  ⟨[⟨1, col 0⟩, ⟨-1, col 1⟩], [⟨1, col 6⟩], []⟩,
  ⟨[⟨1, col 0⟩, ⟨-1, col 1⟩], [⟨1, col 7⟩], []⟩,
  ⟨[⟨1, col 0⟩, ⟨-1, col 1⟩], [⟨1, col 8⟩], []⟩,
  ⟨[⟨1, col 0⟩, ⟨-1, col 1⟩], [⟨1, col 9⟩], []⟩,
  ⟨[⟨1, col 0⟩, ⟨-1, col 1⟩], [⟨1, col 10⟩], []⟩,]

def «messages» : List BusMessage := [
  ⟨8, [⟨1, isFirst⟩], [[], [⟨1, pub 0⟩], [⟨1, pub 1⟩], [⟨1, pub 2⟩], [⟨1, pub 3⟩], [⟨1, pub 4⟩], [⟨1, pub 5⟩], [⟨1, pub 6⟩], [⟨1, pub 7⟩]]⟩,
  ⟨8, [⟨1, col 1⟩], [[⟨1, col 2⟩, ⟨1, one⟩], [⟨1, col 3⟩], [⟨1, col 4⟩], [⟨1, col 5⟩], [⟨1, col 6⟩], [⟨1, col 7⟩], [⟨1, col 8⟩], [⟨1, col 9⟩], [⟨1, col 10⟩]]⟩,
  ⟨7, [⟨1, col 0⟩], [[⟨260, one⟩], [⟨1, col 11⟩], [⟨1, col 12⟩], [⟨1, col 13⟩], [⟨1, col 14⟩], [⟨1, col 15⟩], [⟨1, col 16⟩], [⟨1, col 17⟩], [⟨1, col 18⟩], [⟨1, col 19⟩], [⟨1, col 20⟩], [⟨1, col 21⟩]]⟩,
  ⟨8, [⟨-1, col 0⟩], [[⟨1, col 2⟩], [⟨260, one⟩, ⟨1, wide 0 0⟩], [⟨1, col 12⟩, ⟨1, wide 0 1⟩], [⟨1, col 13⟩, ⟨1, wide 0 2⟩], [⟨1, col 14⟩, ⟨1, wide 0 3⟩], [⟨1, col 15⟩, ⟨1, wide 0 4⟩], [⟨1, col 16⟩, ⟨1, wide 0 5⟩], [⟨1, col 17⟩, ⟨1, wide 0 6⟩], [⟨1, col 18⟩, ⟨1, wide 0 7⟩]]⟩,]

def table (_suite : Suite) : Table :=
  ⟨«narrow inputs», «wide inputs», [«active», «continues», «starts from zero»], «messages»⟩

end Formal.Generated.List
