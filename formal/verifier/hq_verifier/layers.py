"""Step 5 of protocol.md: from the permutations' outputs back to their inputs."""

from math import prod

from .channel import Channel
from .errors import require
from .field import ONE, ZERO, Point, Word, below, dot, eq_list, polynomial, powers
from .hashes import Permutation, Round
from .layout import Layout

LAYERS = 31
Weights = dict[str, list[Word]]  # For each batch, the weight of each element of the state.


def layers(channel: Channel, layout: Layout, z: Point, u: Word) -> tuple[Word, Point, Weights]:
    """Returns V_inputs, with the point and the weights of that claim."""
    v, weights = start(layout, z, u)
    z = z[: layout.batch_variables]
    block = slice(4, 4 + layout.block_bits)
    m = moments(z[block])

    for layer in reversed(range(LAYERS)):
        rounds = {
            name: step
            for name, batch in layout.batches.items()
            if (step := round_at(batch.permutation, layer))
        }
        for name, step in rounds.items():
            weights[name] = step.matrix.transpose_times(weights[name])
        v, m = bind(channel, v, m)
        for i in [*range(block.stop, len(z)), *range(4)]:
            v, [z[i]] = bind(channel, v, [z[i]])
        s_boxes = [(name, j) for name, step in rounds.items() for j in range(step.cubes)]
        inputs = channel.read_many(len(s_boxes))
        alphas = powers(channel.draw(), len(s_boxes))
        v -= dot((weights[name][j] for name, j in s_boxes), (x * x * x for x in inputs))
        if not 4 <= layer < LAYERS - 4:
            require(v == ZERO, "a full round of the layers fails")
        for (name, j), alpha in zip(s_boxes, alphas, strict=True):
            weights[name][j] = alpha
        v += dot(alphas, inputs)
        for name, step in rounds.items():
            v -= dot(weights[name], step.constants)

    p = channel.read_many(len(m))
    z[block] = channel.draw_many(layout.block_bits)
    v += dot(p, moments(z[block])) - dot(p, m)
    for name, batch in layout.batches.items():
        if matrix := batch.permutation.first_matrix:
            weights[name] = matrix.transpose_times(weights[name])
    return v, z, weights


def start(layout: Layout, z: Point, u: Word) -> tuple[Word, Weights]:
    r = layout.batch_variables
    columns = eq_list(z[r:])
    v, weights = u, {}
    for name, batch in layout.batches.items():
        width = batch.permutation.width
        low = prod((ONE - coordinate for coordinate in z[batch.variables : r]), start=ONE)
        weights[name] = [columns[k] * low for k in batch.outputs]
        weights[name] += [ZERO] * (width - len(batch.outputs))
        padding = ONE - below(batch.hashes, z[: batch.variables])
        v += padding * dot(weights[name], batch.permutation.apply((0,) * width))
    return v, weights


def round_at(permutation: Permutation, layer: int) -> Round | None:
    """A narrow permutation has no round in the last three partial layers."""
    if layer >= LAYERS - 4:
        return permutation.rounds[layer - LAYERS]
    return permutation.rounds[layer] if layer < len(permutation.rounds) - 4 else None


def moments(block: Point) -> list[Word]:
    values = range(2 ** len(block))
    return [dot(eq_list(block), (t**k for t in values)) for k in values[1:]]


def bind(channel: Channel, v: Word, m: list[Word]) -> tuple[Word, list[Word]]:
    """Binds a variable that has the moments m. Returns the new claim and the new moments."""
    k = len(m) + 1
    p, q = channel.read_many(k - 1), channel.read_many(2 * k - 2)
    r = channel.draw()
    vanishing = prod((r - Word(t) for t in range(k)), start=ONE)
    return polynomial([v - dot(p, m), *p], r) + polynomial(q, r) * vanishing, powers(r, k - 1)
