"""A committee's id (formats.md, "The committee id")."""

from hashlib import sha256
from struct import pack

SUITES = ("poseidon2", "lean")
MAX_MEMBERS = 2**20


def committee_id(summary: bytes) -> bytes:
    return sha256(b"hashquorum committee id v1" + summary).digest()


def weights_digest(weights: list[int]) -> bytes:
    packed = pack(f"<I{len(weights)}Q", len(weights), *weights)
    return sha256(b"hashquorum committee weights v1" + packed).digest()
