"""The permutations (circuit-2/README.md), and the hashes made of them (stark.md, signatures.md)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import shake_128
from operator import mul

from .data import load
from .field import P, Word

Digest = list[int]
LANE = 72  # Bits that hold a sum of 24 products of two elements.
M4 = ((2, 3, 1, 1), (1, 2, 3, 1), (1, 1, 2, 3), (3, 1, 1, 2))


class Matrix:
    """A square matrix. Each column is one long integer, so a product takes one step a column."""

    def __init__(self, rows: list[list[int]]) -> None:
        self.rows = rows
        self.shifts = range(0, LANE * len(rows), LANE)
        self.columns = [
            sum(row[j] % P << shift for row, shift in zip(rows, self.shifts, strict=True))
            for j in range(len(rows))
        ]

    def times(self, state: Sequence[int]) -> list[int]:
        lanes, mask = sum(map(mul, state, self.columns)), (1 << LANE) - 1
        return [(lanes >> shift & mask) % P for shift in self.shifts]

    def transpose_times(self, weights: list[Word]) -> list[Word]:
        limbs = list(zip(*(weight.limbs for weight in weights), strict=True))
        columns = zip(*self.rows, strict=True)
        return [Word(*[sum(map(mul, limb, column)) for limb in limbs]) for column in columns]


@dataclass(frozen=True)
class Round:
    constants: list[int]
    cubes: int
    matrix: Matrix


@dataclass(frozen=True, eq=False)
class Permutation:
    width: int
    first_matrix: Matrix | None
    rounds: list[Round]

    def apply(self, inputs: tuple[int, ...]) -> Sequence[int]:
        state = self.first_matrix.times(inputs) if self.first_matrix else list(inputs)
        for step in self.rounds:
            for j, constant in enumerate(step.constants):
                x = state[j] + constant
                state[j] = (x * x * x if j < step.cubes else x) % P
            state = step.matrix.times(state)
        return state


@cache
def permutation(suite: str, name: str) -> Permutation:
    """The permutation that tables.json calls `name`. The proof's own do not depend on the suite."""
    size = name.removeprefix("proof_")
    data = load("permutations")[suite if name == size else "poseidon2"][size]
    constants = data["constants"] if name == size else own_constants(size, data["constants"])
    width = len(constants[0])
    span = range(width)
    if "circulant" in data:
        full = partial = Matrix([[data["circulant"][(i - j) % width] for j in span] for i in span])
    else:
        full = Matrix([[M4[i % 4][j % 4] * (1 + (i // 4 == j // 4)) for j in span] for i in span])
        partial = Matrix([[1 + data["diagonal"][i] * (i == j) for j in span] for i in span])
    rounds = [
        Round(c, 1, partial) if 4 <= i < len(constants) - 4 else Round(c, width, full)
        for i, c in enumerate(constants)
    ]
    return Permutation(width, None if "circulant" in data else full, rounds)


def own_constants(size: str, like: list[list[int]]) -> list[list[int]]:
    stream = shake_128(f"hashquorum circuit 2 {size}".encode()).digest(4096)
    values = (int.from_bytes(stream[i : i + 4], "little") % 2**31 for i in range(0, 4096, 4))
    elements = (value for value in values if value < P)
    return [[next(elements) for _ in constants] for constants in like]


def padded(elements: Sequence[int], length: int) -> list[int]:
    return [*elements, *[0] * (length - len(elements))]


def compress(permute: Permutation, inputs: Sequence[int]) -> tuple[Digest, Sequence[int]]:
    """The first 8 outputs plus the first 8 inputs, and all the outputs as they are."""
    outputs = permute.apply(tuple(padded(inputs, permute.width)))
    return [(outputs[i] + inputs[i]) % P for i in range(8)], outputs


def suite_hash(suite: str, inputs: Sequence[int]) -> Digest:
    """C(24, inputs)."""
    return compress(permutation(suite, "wide"), inputs)[0]


def link(digest: Digest, tag: int, block: Sequence[int]) -> tuple[Digest, Sequence[int]]:
    return compress(permutation("poseidon2", "proof_wide"), [*digest, tag, *block])


def leaf_hash(leaf: list[int]) -> Digest:
    digest = padded(leaf[:5], 8)
    for start in range(5, max(len(leaf), 6), 15):
        digest, _ = link(digest, 4, leaf[start : start + 15])
    return digest


def node_hash(left: Digest, right: Digest) -> Digest:
    return compress(permutation("poseidon2", "proof_narrow"), left + right)[0]
