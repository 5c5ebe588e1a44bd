"""The seven steps of protocol.md. Steps 5 and 7 have modules of their own."""

from math import prod

from . import whir
from .channel import Channel
from .errors import require
from .field import ONE, ZERO, P, Point, Word, below, dot, eq_list, polynomial
from .layers import layers
from .layout import Layout
from .sums import Part, cell_sum, known_share, stack_weight


def verify_stark(channel: Channel, layout: Layout, preamble: bytes, public: list[int]) -> None:
    commitment = commit(channel, layout, preamble, public)
    v_bus, bus_sum = buses(channel, layout)
    v_products, product_sum = products(channel, layout)
    v_outputs, z, u = gather_outputs(channel, layout, bus_sum + product_sum)
    v_inputs, z, weights = layers(channel, layout, z, u)

    nu = channel.draw()
    parts = bus_sum + product_sum
    for name, batch in layout.batches.items():
        parts += cell_sum(layout, name, z[: batch.variables], [w * nu for w in weights[name]])
    v = v_bus + v_products - v_outputs + nu * v_inputs - known_share(parts, public)
    z, u = gather_columns(channel, layout, parts, v)

    whir.open_at(channel, layout, commitment, z, u)
    channel.finish()


def weighted_sumcheck(channel: Channel, v: Word, z: Point) -> tuple[Word, Point]:
    z = list(z)
    for i in [*range(4, len(z)), *range(4)]:
        c1, c2 = channel.read_many(2)
        c0 = v - z[i] * (c1 + c2)
        z[i] = channel.draw()
        v = polynomial([c0, c1, c2], z[i])
    return v, z


def plain_sumcheck(channel: Channel, v: Word, variables: int) -> tuple[Word, Point]:
    z = []
    for _ in range(variables):
        c1, c2 = channel.read_many(2)
        c0 = (v - c1 - c2) * ((P + 1) // 2)
        z.append(channel.draw())
        v = polynomial([c0, c1, c2], z[-1])
    return v, z


def commit(channel: Channel, layout: Layout, preamble: bytes, public: list[int]) -> whir.Commitment:
    """Step 1."""
    for i in range(0, len(preamble), 3):
        channel.absorb(Word(int.from_bytes(preamble[i : i + 3], "little")))
    for value in public:
        channel.absorb(Word(value))
    return whir.read_commitment(channel, layout.whir[0])


def buses(channel: Channel, layout: Layout) -> tuple[Word, list[Part]]:
    """Step 2."""
    messages = (m for instance in layout.instances for m in instance.table.rules["messages"])
    gamma = channel.draw_many(max(map(len, messages)) - 1)  # One for each form but the count.
    numerators, denominators = channel.read_many(16), channel.read_many(16)
    others = (prod(denominators[:i] + denominators[i + 1 :], start=ONE) for i in range(16))
    require(dot(numerators, others) == ZERO, "the buses do not balance")
    z = channel.draw_many(4)
    n, d = dot(numerators, eq_list(z)), dot(denominators, eq_list(z))
    while len(z) < layout.variables["messages"]:
        mu = channel.draw()
        v, z = weighted_sumcheck(channel, n + mu * d, z)
        a, b, c, e = channel.read_many(4)
        require(v == a * e + b * c + mu * b * e, "a level of the buses' tree fails")
        sigma = channel.draw()
        n, d = a + sigma * (c - a), b + sigma * (e - b)
        z.insert(4, sigma)
    mu = channel.draw()
    v_bus = n + mu * (d - ONE + below(layout.sizes["messages"], z))
    return v_bus, cell_sum(layout, "messages", z, [ONE, *(mu * g for g in gamma)])


def products(channel: Channel, layout: Layout) -> tuple[Word, list[Part]]:
    """Step 3."""
    v, z = weighted_sumcheck(channel, ZERO, channel.draw_many(layout.variables["products"]))
    a, b, c = channel.read_many(3)
    require(v == a * b - c, "the products' sumcheck fails")
    lambdas = channel.draw_many(3)
    return dot(lambdas, [a, b, c]), cell_sum(layout, "products", z, lambdas)


def gather_outputs(channel: Channel, layout: Layout, parts: list[Part]) -> tuple[Word, Point, Word]:
    """Step 4."""
    v_outputs = channel.read()
    v, z = plain_sumcheck(channel, v_outputs, layout.variables["outputs"])
    u = channel.read()
    require(v == stack_weight(layout, "outputs", parts, z) * u, "the outputs' sumcheck fails")
    return v_outputs, z, u


def gather_columns(
    channel: Channel, layout: Layout, parts: list[Part], v: Word
) -> tuple[Point, Word]:
    """Step 6, from its sumcheck on."""
    v, z = plain_sumcheck(channel, v, layout.variables["columns"])
    u = channel.read()
    require(v == stack_weight(layout, "columns", parts, z) * u, "the columns' sumcheck fails")
    return z, u
