"""A committee's id (formats.md, "The committee id")."""

import json
from hashlib import sha256
from struct import pack, unpack

from .errors import CannotRun
from .field import P, log2_up
from .hashes import Digest, suite_hash

SUITES = ("poseidon2", "lean")
KINDS = ("xmss", "bpqs")
MAX_MEMBERS = 2**20


def committee_id(summary: bytes) -> bytes:
    return sha256(b"hashquorum committee id v1" + summary).digest()


def weights_digest(weights: list[int]) -> bytes:
    packed = pack(f"<I{len(weights)}Q", len(weights), *weights)
    return sha256(b"hashquorum committee weights v1" + packed).digest()


def tree_root(suite: str, level: list[Digest]) -> Digest:
    """circuit.md, "Roster"."""
    for depth in reversed(range(log2_up(len(level)))):
        pairs = zip(level[::2], [*level[1::2], [0] * 8], strict=False)
        level = [suite_hash(suite, [257, depth, i, *a, *b]) for i, (a, b) in enumerate(pairs)]
    return level[0]


def id_of_file(text: bytes) -> bytes:
    """The id of a committee.json that has just the fields which the commands write."""
    try:
        file = json.loads(text)
        suite, members = file["suite"], file["members"]
        code = SUITES.index(suite)
        keys = [unpack("<13I", bytes.fromhex(m["public_key"].removeprefix("0x"))) for m in members]
        kinds = [KINDS.index(m["kind"]) for m in members]
        weights = [int(str(m["weight"])) for m in members]
        digest = weights_digest(weights)
    except Exception as error:
        raise CannotRun(f"not a committee.json of a known suite: {error!r:.200}") from error
    if not 1 <= len(set(keys)) == len(keys) <= MAX_MEMBERS:
        raise CannotRun("the committee is empty, is too large or repeats a key")
    if max(map(max, keys)) >= P or min(weights) < 1:
        raise CannotRun("a member's key or weight is out of range")
    leaves = [suite_hash(suite, [256, kind, *key]) for kind, key in zip(kinds, keys, strict=True)]
    head = pack("<BI8I", code, len(keys), *tree_root(suite, leaves))
    total, equal = sum(weights).to_bytes(16, "little"), len(set(weights)) == 1
    return committee_id(head + digest + total + bytes([equal]))
