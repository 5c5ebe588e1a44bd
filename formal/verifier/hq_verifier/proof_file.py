"""Reads a proof file, and refuses any encoding but the one valid (formats.md, "The proof")."""

import re
from dataclasses import dataclass
from itertools import pairwise
from math import gcd

from .committee import MAX_MEMBERS, SUITES, committee_id, weights_digest
from .errors import CannotRun, require
from .field import P
from .hashes import Digest
from .shapes import SHAPES, Shape

MAGIC = b"\x89HQP\r\n\x1a\n"
MAX_BYTES = 4 * 2**20
MAX_WEIGHT_BYTES = 64 * 2**10
MAX_CLAIMS = 4096
MAX_CLAIM_BYTES = 15 * 2**18
MAX_SIGNERS = 2**21


@dataclass(frozen=True)
class Claim:
    slot: int
    message: bytes
    signers: list[int]


@dataclass(frozen=True)
class Proof:
    committee_id: bytes
    suite: str
    members: int
    root: Digest
    weights: list[int] | None  # None if they differ and the file leaves them out.
    claims: list[Claim]
    shape: Shape
    elements: bytes


class Reader:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = 0

    def take(self, count: int) -> bytes:
        self.at += count
        require(self.at <= len(self.data), "the file ends early")
        return self.data[self.at - count : self.at]

    def number(self, count: int) -> int:
        return int.from_bytes(self.take(count), "little")


def parse(data: bytes, trusted_id: bytes) -> Proof:
    require(len(data) <= MAX_BYTES, "the file is over 4 MiB")
    file = Reader(data)
    require(file.take(8) == MAGIC, "the file is not a proof")
    version, circuit = file.number(2), file.number(2)
    if version not in (1, 2) or circuit != 2:
        raise CannotRun(f"format {version} with circuit {circuit} is not known to this verifier")

    summary = Reader(file.take(86))
    require(committee_id(summary.data) == trusted_id, "the proof is for another committee")
    suite, n, root = summary.number(1), summary.number(4), [summary.number(4) for _ in range(8)]
    digest, total, equal = summary.take(32), summary.number(16), summary.number(1)
    if suite >= len(SUITES):
        raise CannotRun(f"suite {suite} is not known to this verifier")
    possible = 1 <= n <= MAX_MEMBERS and max(root) < P and n <= total <= n * (2**64 - 1)
    require(possible and (equal == 0 or (equal, total % n) == (1, 0)), "the summary is impossible")

    weights = [total // n] * n if equal else None
    if version == 2:
        weights = read_weights(file, n)
        require(weights_digest(weights) == digest, "the weights are not the committee's")
    claims = read_claims(file, n)
    code = file.take(4)
    require(code in SHAPES, "the shape is not on the list")
    return Proof(trusted_id, SUITES[suite], n, root, weights, claims, SHAPES[code], data[file.at :])


def bits_of(data: bytes) -> str:
    """Character i is bit i."""
    return f"{int.from_bytes(data, 'little'):0{8 * len(data)}b}"[::-1]


def read_weights(file: Reader, n: int) -> list[int]:
    least, step, w = file.number(8), file.number(8), file.number(1)
    size = (n * w + 7) // 8
    require(1 <= w <= 64 and 17 + size <= MAX_WEIGHT_BYTES, "the weights have a wrong size")
    bits = bits_of(file.take(size))
    require("1" not in bits[n * w :], "a spare bit of the weights is set")
    steps = [int(bits[i : i + w][::-1], 2) for i in range(0, n * w, w)]
    shortest = step > 0 and min(steps) == 0 and gcd(*steps) == 1 and max(steps).bit_length() == w
    require(shortest, "the weights are not in their one encoding")
    require(least > 0 and least + step * max(steps) < 2**64, "a weight is out of range")
    return [least + step * count for count in steps]


def read_claims(file: Reader, n: int) -> list[Claim]:
    count = file.number(2)
    require(1 <= count <= MAX_CLAIMS, "the number of claims is out of range")
    claims: list[Claim] = []
    start, room = file.at, MAX_SIGNERS
    for _ in range(count):
        flags = file.number(1)
        previous = claims[-1].slot if claims else None
        require(bool(flags & 2 or claims), "the first claim has no slot")
        slot = file.number(4) if flags & 2 else claims[-1].slot
        require(not (flags & 2 and slot == previous), "a claim repeats the slot before it")
        message = file.take(32)
        length = flags >> 2
        if length == 63:
            length = file.number(4)
            require(length >= 63, "a short length is in the long form")
        signers = read_signers(file.take(length), bool(flags & 1), n, room)
        room -= len(signers)
        claims.append(Claim(slot, message, signers))
    require(file.at - start <= MAX_CLAIM_BYTES, "the claims take over 3.75 MiB")
    ascend = all((a.slot, a.message) < (b.slot, b.message) for a, b in pairwise(claims))
    require(ascend, "the claims do not ascend")
    return claims


def read_signers(field: bytes, positions: bool, n: int, room: int) -> list[int]:
    require(len(field) <= n // 8 + 1, "the signers' field is longer than the committee")
    if positions:
        require(len(field) % 4 == 0, "a position is cut short")
        signers = [int.from_bytes(field[i : i + 4], "little") for i in range(0, len(field), 4)]
        require(all(a < b for a, b in pairwise(signers)), "the positions do not ascend")
    else:
        bits = bits_of(field).rstrip("0")
        closed = bits.endswith("11") and field[-1] != 0
        require(closed, "a bitlist does not end just after its highest signer")
        signers = [bit.start() for bit in re.finditer("1", bits[:-1])]
    require(bool(signers), "a claim has no signer")
    require(signers[-1] < n, "a signer is not a member")
    require(len(signers) <= room, "there are over 2^21 signers")
    shorter_as_positions = 4 * len(signers) < (signers[-1] + 1) // 8 + 1
    require(positions == shorter_as_positions, "the signers are not in the shorter form")
    return signers
