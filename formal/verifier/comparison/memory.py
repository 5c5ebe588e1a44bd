"""Damaged copies of one proof share most of their work, so the comparison remembers it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from unittest.mock import patch

from hq_verifier import protocol
from hq_verifier.field import Point, Word
from hq_verifier.hashes import Permutation
from hq_verifier.layout import Layout
from hq_verifier.sums import Part, cell_sum, stack_weight


@contextmanager
def remembering() -> Iterator[None]:
    """Within it, three pure functions of the verifier run once for each of their inputs."""
    sums: dict[object, list[Part]] = {}
    weights: dict[object, Word] = {}

    def key(layout: Layout, stack: str, words: Sequence[Word]) -> object:
        instances = tuple((i.table, i.first_row, i.log_rows) for i in layout.instances)
        return instances, stack, tuple(word.limbs for word in words)

    def known_sum(layout: Layout, stack: str, z: Point, factors: Sequence[Word]) -> list[Part]:
        inputs = key(layout, stack, [*z, *factors])
        if inputs not in sums:
            sums[inputs] = cell_sum(layout, stack, z, factors)
        return list(sums[inputs])

    def known_weight(layout: Layout, stack: str, parts: list[Part], z: Point) -> Word:
        inputs = key(layout, stack, z), tuple(map(id, parts))  # `sums` keeps every part alive.
        if inputs not in weights:
            weights[inputs] = stack_weight(layout, stack, parts, z)
        return weights[inputs]

    with (
        patch.object(Permutation, "apply", cache(Permutation.apply)),
        patch.multiple(protocol, cell_sum=known_sum, stack_weight=known_weight),
    ):
        yield
