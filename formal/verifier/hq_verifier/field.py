"""Elements, which are plain integers, words, and the functions of protocol.md's "Notation"."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from math import prod
from operator import mul

P = 2**31 - 2**24 + 1


class Word:
    """An element of F[X] / (X^5 + X^2 - 1). An integer may be the right operand."""

    __slots__ = ("limbs",)

    def __init__(self, a0: int = 0, a1: int = 0, a2: int = 0, a3: int = 0, a4: int = 0) -> None:
        self.limbs = (a0 % P, a1 % P, a2 % P, a3 % P, a4 % P)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Word) and self.limbs == other.limbs

    def __add__(self, other: Word) -> Word:
        (a0, a1, a2, a3, a4), (b0, b1, b2, b3, b4) = self.limbs, other.limbs
        return Word(a0 + b0, a1 + b1, a2 + b2, a3 + b3, a4 + b4)

    def __sub__(self, other: Word) -> Word:
        (a0, a1, a2, a3, a4), (b0, b1, b2, b3, b4) = self.limbs, other.limbs
        return Word(a0 - b0, a1 - b1, a2 - b2, a3 - b3, a4 - b4)

    def __mul__(self, other: Word | int) -> Word:
        a0, a1, a2, a3, a4 = self.limbs
        if isinstance(other, int):
            return Word(a0 * other, a1 * other, a2 * other, a3 * other, a4 * other)
        b0, b1, b2, b3, b4 = other.limbs
        c0 = a0 * b0
        c1 = a0 * b1 + a1 * b0
        c2 = a0 * b2 + a1 * b1 + a2 * b0
        c3 = a0 * b3 + a1 * b2 + a2 * b1 + a3 * b0
        c4 = a0 * b4 + a1 * b3 + a2 * b2 + a3 * b1 + a4 * b0
        c5 = a1 * b4 + a2 * b3 + a3 * b2 + a4 * b1
        c6 = a2 * b4 + a3 * b3 + a4 * b2
        c7 = a3 * b4 + a4 * b3
        c8 = a4 * b4
        # X^5 = 1 - X^2, X^6 = X - X^3, X^7 = X^2 - X^4 and X^8 = X^3 + X^2 - 1.
        return Word(c0 + c5 - c8, c1 + c6, c2 - c5 + c7 + c8, c3 - c6 + c8, c4 - c7)


ZERO, ONE = Word(0), Word(1)
Point = list[Word]


def log2_up(n: int) -> int:
    return (n - 1).bit_length()


def digits(number: int, count: int) -> list[int]:
    """The number in base p, lowest digit first."""
    return [number // P**i % P for i in range(count)]


def dot(words: Iterable[Word], factors: Iterable[Word | int]) -> Word:
    return sum(map(mul, words, factors), ZERO)


def powers(x: Word, count: int) -> list[Word]:
    """x, x^2, ..., x^count."""
    result = [ONE]
    for _ in range(count):
        result.append(result[-1] * x)
    return result[1:]


def polynomial(coefficients: Sequence[Word], x: Word) -> Word:
    value = ZERO
    for coefficient in reversed(coefficients):
        value = value * x + coefficient
    return value


def eq(z: Point, x: Point) -> Word:
    return prod((a * b * 2 + ONE - a - b for a, b in zip(z, x, strict=True)), start=ONE)


def eq_list(z: Point) -> list[Word]:
    """eq(z, x) for every index x. Its dot product with a list f is f(z)."""
    values = [ONE]
    for coordinate in z:
        high = [value * coordinate for value in values]
        values = [value - part for value, part in zip(values, high, strict=True)] + high
    return values


def eq_above(z: Point) -> Callable[[int, int], Word]:
    """A function of (i, x) that gives eq(z, x) without the factors of the bits below i."""

    @cache
    def above(i: int, x: int) -> Word:
        if i == len(z):
            return ONE
        factor = z[i] if x >> i & 1 else ONE - z[i]
        return factor * above(i + 1, x & ~(1 << i))

    return above


def below(n: int, z: Point) -> Word:
    """The sum of eq(z, x) for x < n, by the highest bit in which x and n differ."""
    if n >> len(z):
        return ONE
    above = eq_above(z)
    return sum((above(i, n ^ (1 << i)) for i in range(len(z)) if n >> i & 1), ZERO)
