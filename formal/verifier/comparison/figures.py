"""Compares the shapes' bits with the Rust's, and with the figures in security.md."""

from math import log2, sqrt

from hq_verifier.bits import bits, chances, current_bound, older_bound
from hq_verifier.committee import SUITES
from hq_verifier.layout import Layout
from hq_verifier.shapes import SHAPES

from .verdicts import ROOT, expect, same_bits

TOTAL = "All terms together"


def check_bits(reference: str) -> None:
    layouts = {(suite, s.name): Layout(suite, s) for suite in SUITES for s in SHAPES.values()}
    lines = [line.split() for line in reference.splitlines() if line.strip()]
    listed = sorted(tuple(line[:2]) for line in lines)
    expect(listed == sorted(layouts), "the reference does not list each suite and shape once")
    for suite, name, *figures in lines:
        for bound, theirs in zip((current_bound, older_bound), figures, strict=True):
            ours = bits(layouts[suite, name], bound)
            expect(same_bits(ours, float(theirs)), f"{suite} {name} has {ours} bits, not {theirs}")
    for suite in SUITES:
        check_manual({name: layout for (s, name), layout in layouts.items() if s == suite})
    print(f"bits: {len(SHAPES)} shapes agree, in each suite and under each bound; security.md too")


def check_manual(layouts: dict[str, Layout]) -> None:
    text = (ROOT / "docs" / "security.md").read_text()
    weakest = min(layouts, key=lambda name: bits(layouts[name]))
    older = min(layouts, key=lambda name: bits(layouts[name], older_bound))
    headline = int(bits(layouts[weakest]) * 10), int(bits(layouts[older], older_bound) * 10)
    expected = f"**{headline[0] / 10} bits**, or {headline[1] / 10} under"
    expect(expected in text, f"security.md does not say {expected!r}")

    table = text[text.index("| Term | What a forger hopes for") :].split("\n\n")[0]
    head, _, *rows = ([c.strip(" *") for c in line.split("|")[1:-1]] for line in table.splitlines())
    usual, named, named_older = (layouts[head[i].split("`")[1]] for i in (2, 3, 5))
    expect(named is layouts[weakest], f"the weakest shape is {weakest}")
    gap = bits(named_older, older_bound) - bits(layouts[older], older_bound)
    expect(gap < 0.005, f"the weakest shape under the older bound is {older}")  # As rounded.
    columns = [
        with_total(chances(usual, current_bound)),
        with_total(chances(named, current_bound)),
        quantum(chances(named, current_bound)),
        with_total(chances(named_older, older_bound)),
    ]
    expect([row[0] for row in rows] == list(columns[0]), "security.md has other terms")
    for term, _, *figures in rows:
        ours = [f"{-log2(column[term]):.2f}" for column in columns]
        expect(ours == figures, f"security.md has {figures} for {term}, and not {ours}")


def with_total(terms: dict[str, float]) -> dict[str, float]:
    return terms | {TOTAL: sum(terms.values())}


def quantum(terms: dict[str, float]) -> dict[str, float]:
    collision = terms["Collision"] ** (2 / 3)
    lucky = sqrt(sum(terms.values()) - terms["Collision"])
    roots = {term: sqrt(chance) for term, chance in terms.items()}
    return roots | {"Collision": collision, TOTAL: lucky + collision}
