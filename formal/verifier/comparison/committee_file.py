"""The id of a committee.json that the commands wrote, computed from the manual's description."""

import json
from struct import pack, unpack

from hq_verifier.committee import SUITES, committee_id, weights_digest
from hq_verifier.field import log2_up
from hq_verifier.hashes import Digest, suite_hash

KINDS = ("xmss", "bpqs")


def tree_root(suite: str, level: list[Digest]) -> Digest:
    """circuit.md, "Roster"."""
    for depth in reversed(range(log2_up(len(level)))):
        pairs = zip(level[::2], [*level[1::2], [0] * 8], strict=False)
        level = [suite_hash(suite, [257, depth, i, *a, *b]) for i, (a, b) in enumerate(pairs)]
    return level[0]


def id_of_file(text: bytes) -> bytes:
    file = json.loads(text)
    suite, members = file["suite"], file["members"]
    keys = [unpack("<13I", bytes.fromhex(m["public_key"].removeprefix("0x"))) for m in members]
    kinds = [KINDS.index(m["kind"]) for m in members]
    weights = [int(m["weight"]) for m in members]
    leaves = [suite_hash(suite, [256, kind, *key]) for kind, key in zip(kinds, keys, strict=True)]
    head = pack("<BI8I", SUITES.index(suite), len(keys), *tree_root(suite, leaves))
    total, equal = sum(weights).to_bytes(16, "little"), len(set(weights)) == 1
    return committee_id(head + weights_digest(weights) + total + bytes([equal]))
