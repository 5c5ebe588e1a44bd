import Formal.Extract
import Formal.Facts.Bus

/-!
If the extractor finds no break, a row that reaches one of the verifier's digests has its input.
-/

namespace Formal
variable {suite : Suite} {H : Hashes} {statement : Statement} {trace : Trace}

def Extracted.IsBreak (H : Hashes) : Extracted → Prop
  | .signature _ => False
  | .collision a b => a ≠ b ∧ compress H.wide a = compress H.wide b
  | .zero input => compress H.wide input = pad 8 []

theorem isBreak_of_found {ours theirs : List (Vector F 24)} {found : Extracted}
    (h : findBreak H ours theirs = some found) : found.IsBreak H := by
  obtain ⟨a, -, h⟩ := List.exists_of_findSome?_eq_some h
  simp only at h
  split at h
  · cases h
    assumption
  · obtain ⟨b, first, rfl⟩ := Option.map_eq_some_iff.1 h
    obtain ⟨b, -, rfl⟩ := List.mem_map.1 (List.mem_of_find?_eq_some first)
    have := of_decide_eq_true (List.find?_some first :)
    exact ⟨this.2, this.1.symm⟩

structure Unbroken (suite : Suite) (H : Hashes) (statement : Statement) (trace : Trace) : Prop
    extends proves : trace.Proves suite H statement where
  noBreak : findBreak H ((statement.inputs H).map (pad 24)) (trace.inputs suite) = none

namespace Unbroken
variable (unbroken : Unbroken suite H statement trace)
variable {ours : List F} (own : ours ∈ statement.inputs H)
include unbroken own

theorem nonzero : H.c24 ours ≠ pad 8 [] := fun zero => by
  have := List.findSome?_eq_none_iff.1 unbroken.noBreak _ (List.mem_map_of_mem own)
  simp only [Hashes.c24] at zero
  simp [zero] at this

theorem same_input {id : TableId} {row : Row} {hash : Nat} {input : List Expr}
    (member : row ∈ trace.rows id) (hashes : takes (table suite id).wideInputs 24 hash input)
    (same : H.c24 ours = (compressed (.wide hash) input).map row.eval)
      (opens : id ∈ openers := by decide) :
    pad 24 ours = pad 24 (input.map row.eval) := by
  obtain ⟨forms, found, padded⟩ := input_of_takes (row := row) hashes
  have theirs : pad 24 (input.map row.eval) ∈ trace.inputs suite :=
    List.mem_flatMap.2 ⟨id, opens, List.mem_flatMap.2
      ⟨row, member, List.mem_map.2 ⟨forms, List.mem_of_getElem? found, padded⟩⟩⟩
  have none := List.findSome?_eq_none_iff.1 unbroken.noBreak _ (List.mem_map_of_mem own)
  simp only [if_neg (show ¬ compress H.wide (pad 24 ours) = _ from unbroken.nonzero own),
    Option.map_eq_none_iff, List.find?_eq_none, List.forall_mem_map, decide_eq_true_eq] at none
  rw [(unbroken.meets member).c24 hashes] at same
  exact Decidable.byContradiction fun differ => none _ theirs ⟨same.symm, differ⟩

end Unbroken

theorem listDigest_take {tag : F} {entries : List (List F)} {n : Nat} (h : n < entries.length) :
    listDigest H tag (entries.take (n + 1)) =
      H.c24 (step tag entries[n] (listDigest H tag (entries.take n))) := by
  rw [List.take_succ_eq_append_getElem h, listDigest, List.foldl_append]
  rfl

theorem mem_listInputs {tag : F} {entries : List (List F)} {n : Nat} (h : n < entries.length) :
    step tag entries[n] (listDigest H tag (entries.take n)) ∈ listInputs H tag entries :=
  List.mem_map.2 ⟨(entries[n], n), List.mem_zipIdx_iff_getElem?.2 (by simp), rfl⟩

theorem Trace.Proves.publics (proves : trace.Proves suite H statement) :
    (vec 8 fun i => trace.pub i) = listDigest H 260 (statement.records H) ∧
      (vec 8 fun i => trace.pub (8 + i)) = statement.committee.root H ∧
      trace.pub 16 = statement.committee.depth := by
  have : (vec 8 fun i => trace.pub i).toList ++ (vec 8 fun i => trace.pub (8 + i)).toList ++
      [trace.pub 16] = _ :=
    proves.publicValues
  simpa [Statement.publicValues, toList_append_inj, Vector.toList_inj] using this

end Formal
