"""Weighted sums of cells, which steps 2, 3 and 5 leave, and steps 4 and 6 gather."""

from collections.abc import Sequence
from dataclasses import dataclass

from .field import ONE, ZERO, Point, Word, dot, eq, eq_above
from .layout import Instance, Layout
from .tables import CONSTANT, Cell


@dataclass(frozen=True)
class Part:
    """One instance's part of a sum: a cell in row x has the weight eq(point, x) * weights[cell]."""

    instance: Instance
    point: Point
    weights: dict[Cell, Word]


def cell_sum(layout: Layout, stack: str, z: Point, factors: Sequence[Word]) -> list[Part]:
    """The sum of eq(z, x) * factors[j] * (form j of the rule at index x), over a whole stack."""
    above = eq_above(z)
    parts = []
    for instance in layout.instances:
        weights: dict[Cell, Word] = {}
        for i, rule in enumerate(instance.table.rules[stack]):
            rule_weight = above(instance.log_rows, instance.index(stack, i))
            for factor, form in zip(factors, rule, strict=False):  # A message may be short.
                weight = rule_weight * factor
                for multiple, cell in form:
                    term = weight if multiple == 1 else weight * multiple
                    weights[cell] = weights[cell] + term if cell in weights else term
        if weights:
            parts.append(Part(instance, z[: instance.log_rows], weights))
    return parts


def known_share(parts: list[Part], public: list[int]) -> Word:
    """The share of the cells that the verifier knows."""
    share = ZERO
    for part in parts:
        first_row, n = part.instance.first_row, len(part.point)
        values = {("public", i, 0): Word(value) for i, value in enumerate(public)}
        values[CONSTANT] = ONE
        values["row", 0, 0] = Word(first_row) + dot(part.point, (1 << i for i in range(n)))
        values["first", 0, 0] = ZERO if first_row else eq(part.point, [ZERO] * n)
        share += dot(values.values(), (part.weights.get(cell, ZERO) for cell in values))
    return share


def stack_weight(layout: Layout, stack: str, parts: list[Part], z: Point) -> Word:
    """W(z), where W lists the weights of the cells of the stack "columns" or "outputs"."""
    above = eq_above(z)
    total = ZERO
    for part in parts:
        instance, weight = part.instance, ZERO
        for (sort, i, j), cell_weight in part.weights.items():
            if stack == "columns" and sort == "c":
                index = instance.index("columns", i)
            elif stack == "outputs" and sort in layout.batches:
                column = layout.batches[sort].outputs[j]
                index = (column << layout.batch_variables) + instance.index(sort, i)
            else:
                continue
            weight += cell_weight * above(instance.log_rows, index)
        total += weight * eq(part.point, z[: instance.log_rows])
    return total
