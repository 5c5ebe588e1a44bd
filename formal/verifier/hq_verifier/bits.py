"""A shape's proven bits (security.md, "The formulas" and "The two bounds")."""

from collections.abc import Callable
from math import log2, sqrt

from .field import P
from .layers import LAYERS
from .layout import Layout, WhirRound

Q = float(P**5)
Bound = Callable[[WhirRound], float]


def agreement(r: WhirRound) -> float:
    return (1 + 1 / (2 * r.johnson)) / sqrt(2**r.log_inv_rate)


def length_and_rate(r: WhirRound) -> tuple[int, float]:
    stripe = 1 << (r.variables - r.fold)
    n = stripe << r.log_inv_rate
    return n, (stripe - 1) / n


def current_bound(r: WhirRound) -> float:
    n, rho = length_and_rate(r)
    return 8 * n * (r.johnson + 0.5) ** 3 / (3 * rho)


def older_bound(r: WhirRound) -> float:
    (n, rho), m = length_and_rate(r), 2 * r.johnson + 0.5
    return n * (2 * m**5 + 3 * m * (1 - agreement(r)) * rho) / (3 * sqrt(rho) ** 3) + m / sqrt(rho)


def luck(work: int) -> float:
    return 2.0**-work + 1 / P if work else 1.0


def chances(layout: Layout, bound: Bound) -> dict[str, float]:
    """A forger's chance in each term."""
    last = layout.whir[-1]
    queries = folds = samples = 0.0
    batching, sumcheck = last.queries / Q, 2 * (last.variables - last.fold) / Q
    earlier_queries = 0
    for r in layout.whir:
        near = r.johnson * 2**r.log_inv_rate
        queries += (agreement(r) + 1 / P) ** r.queries * luck(r.query_work)
        folds += (2**r.fold - 1) * bound(r) * luck(r.fold_work) / Q
        samples += 2**r.variables * near**2 / 2 * luck(r.fold_work) / Q
        batching += 2 * (earlier_queries + 1) * near / Q
        sumcheck += 2 * r.fold * near * luck(r.fold_work) / Q
        earlier_queries = r.queries
    variables, block = layout.variables, layout.block_bits
    s_boxes = sum(step.cubes for b in layout.batches.values() for step in b.permutation.rounds)
    layer = 3 * (2**block - 1 + layout.batch_variables - block)
    return {
        "WHIR queries": queries,
        "WHIR folds": folds,
        "WHIR samples": samples,
        "WHIR batching": batching,
        "WHIR sumcheck": sumcheck,
        "Bus fingerprint": layout.sizes["messages"] / Q,
        "Bus sum": (5 + sum(2 * i + 2 for i in range(4, variables["messages"]))) / Q,
        "Products": (3 * variables["products"] + 1) / Q,
        "Layers": (LAYERS * layer + s_boxes + block + 1) / Q,
        "Gathering": 2 * (variables["outputs"] + variables["columns"]) / Q,
        "Collision": 2.0**-123,
    }


def bits(layout: Layout, bound: Bound = current_bound) -> float:
    return -log2(sum(chances(layout, bound).values()))
