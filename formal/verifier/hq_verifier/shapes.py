"""The 427 shapes (stark.md, "Shapes"; recursion.md, "Shapes and limits")."""

from collections.abc import Iterator
from dataclasses import dataclass

from .field import log2_up

PROFILES = ("fast", "balanced", "small")
MIXES = ("vote", "sparse", "block", "general")
CAPACITIES = sorted(
    [16, 32, 48, 16384]
    + [quarters << (i - 2) for i in range(6, 14) for quarters in (4, 5, 6)]
    + [7 << (i - 2) for i in range(11, 14)]
)
LOG_ENTRIES = (10, 12, 14, 16, 18)
UNITS = (6, 8, 10, 12, 16, 20, 24, 32, 40, 48, 64)


@dataclass(frozen=True)
class Shape:
    name: str
    code: bytes
    whir: str  # The key of its WHIR parameters: a profile, or "merge".
    block_bits: int
    rows: dict[str, int]  # Of each table that it has.


def power_of_two(rows: int) -> int:
    return 1 << log2_up(rows)


def flat(profile: str, mix: str, c: int) -> Shape:
    big = power_of_two(c)
    bpqs, roster, slot, run = {
        "vote": (0, 2 * big, 16, big // 8),
        "sparse": (0, 16 * big, 16, big),
        "block": (2 * big, 2 * big, big, big),
        "general": (16 * big, 16 * big, big, big),
    }[mix]
    rows = dict(OneTime=c, Xmss=c, Bpqs=bpqs, Signer=big, Roster=roster, Slot=slot)
    rows |= dict(Run=run, List=run)
    return Shape(
        name=f"{profile}/{mix}/{c}",
        code=bytes([PROFILES.index(profile), MIXES.index(mix)]) + c.to_bytes(2, "little"),
        whir=profile,
        block_bits=1 if profile == "small" or c <= 32 else 3,
        rows={table: max(n, 16) for table, n in rows.items() if n},
    )


def merge(log_entries: int, u: int) -> Shape:
    def rounded(n: int) -> int:
        heights = (power_of_two(n) * eighths // 8 for eighths in (5, 6, 8))
        return min(height for height in heights if height >= n and height % 16 == 0)

    e = 2**log_entries
    rows = dict(Gates=rounded(2048 * u), Link=rounded(416 * u), Branch=rounded(416 * u))
    rows |= dict(Inputs=rounded(104 * u), Split=rounded(104 * u), Constants=power_of_two(21 * u))
    rows |= dict(Position=power_of_two(42 * u), Query=power_of_two(42 * u), Child=16)
    rows |= dict(Inherited=e, Union=e // 2, List=min(e, 65536))
    return Shape(f"merge/{e}/{u}", bytes([1, log_entries, u, 0]), "merge", 3, rows)


def every_shape() -> Iterator[Shape]:
    yield from (flat(profile, mix, c) for profile in PROFILES for mix in MIXES for c in CAPACITIES)
    yield from (merge(log_entries, u) for log_entries in LOG_ENTRIES for u in UNITS)


SHAPES = {shape.code: shape for shape in every_shape()}
