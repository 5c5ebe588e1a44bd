"""Step 7 of protocol.md: WHIR."""

from dataclasses import dataclass
from math import prod

from .channel import Channel
from .errors import require
from .field import ONE, P, Point, Word, dot, eq, eq_list, polynomial, powers
from .hashes import Digest
from .layout import Layout, WhirRound

ROOT_OF_UNITY = 1791270792  # Of order 2^24.


@dataclass(frozen=True)
class Claim:
    """A sample at the word `at`, or a query at the element `at`, of a list of `variables`."""

    at: Word | int
    variables: int
    value: Word

    def weight(self, r: Point) -> Word:
        squares = [self.at if isinstance(self.at, Word) else Word(self.at)]
        while len(squares) < self.variables:
            squares.append(squares[-1] * squares[-1])
        r = r[: self.variables]
        if isinstance(self.at, Word):
            return eq(squares, r)
        return prod((ONE - c + c * x for c, x in zip(r, squares, strict=True)), start=ONE)


@dataclass(frozen=True)
class Commitment:
    root: Digest
    sample: Claim


def read_commitment(channel: Channel, this: WhirRound) -> Commitment:
    root = channel.read_root()
    channel.check_work(this.fold_work)
    zeta = channel.draw()
    return Commitment(root, Claim(zeta, this.variables, channel.read()))


class Sumcheck:
    """The one sumcheck that runs through all rounds."""

    def __init__(self, channel: Channel, v: Word) -> None:
        self.channel = channel
        self.v = v
        self.r: Point = []  # The top coordinates, as far as they are bound.
        self.added: list[tuple[Word, Claim]] = []

    def add(self, claims: list[Claim]) -> None:
        deltas = powers(self.channel.draw(), len(claims))
        self.v += dot(deltas, (claim.value for claim in claims))
        self.added += zip(deltas, claims, strict=True)

    def bind(self, variables: int, work: int) -> None:
        for _ in range(variables):
            c0, c2 = self.channel.read_many(2)
            self.channel.check_work(work)
            self.r.insert(0, self.channel.draw())
            self.v = polynomial([c0, self.v - c0 * 2 - c2, c2], self.r[0])


def open_at(channel: Channel, layout: Layout, commitment: Commitment, z: Point, u: Word) -> None:
    sumcheck = Sumcheck(channel, u)
    sumcheck.add([commitment.sample])
    for i, this in enumerate(layout.whir):
        s, root = this.variables - this.fold, commitment.root
        sumcheck.bind(this.fold, this.fold_work)
        if i + 1 < len(layout.whir):
            commitment = read_commitment(channel, layout.whir[i + 1])
            samples = [commitment.sample]
        else:
            folded, samples = channel.read_many(2**s), []
        cells = layout.sizes["columns"] if i == 0 else None
        sumcheck.add(samples + queries(channel, this, root, sumcheck.r[: this.fold], cells))
    sumcheck.bind(s, 0)

    r = sumcheck.r
    weight = sum((delta * claim.weight(r) for delta, claim in sumcheck.added), eq(z, r))
    require(sumcheck.v == dot(folded, eq_list(r[:s])) * weight, "WHIR's sumcheck fails")


def queries(
    channel: Channel, this: WhirRound, root: Digest, bound: Point, cells: int | None
) -> list[Claim]:
    """The claims of a round's leaves. Only the first commitment, of elements, has `cells`."""
    s = this.variables - this.fold
    depth = s + this.log_inv_rate
    g = pow(ROOT_OF_UNITY, 2 ** (24 - depth), P)
    width = -(-cells // 2**s) if cells else 5 * 2**this.fold
    stripes = eq_list(bound)
    channel.check_work(this.query_work)
    claims = []
    for index, leaf in channel.query(root, depth, width, this.queries):
        x = pow(g, int(f"{index:0{depth}b}"[::-1], 2), P)
        values = leaf if cells else [Word(*leaf[j : j + 5]) for j in range(0, width, 5)]
        claims.append(Claim(x, s, dot(stripes, values)))
    return claims
