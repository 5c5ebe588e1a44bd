"""The tables' rules, from tables.json (circuit-2/README.md)."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from .data import load

# A cell is its sort and up to two numbers: `wide.0.7` is ("wide", 0, 7), and `c.3` ("c", 3, 0).
Cell = tuple[str, int, int]
Form = list[tuple[int, Cell]]
CONSTANT: Cell = ("constant", 0, 0)


@dataclass(frozen=True, eq=False)
class Table:
    columns: int
    # The forms of each rule, by stack: "messages", "products", and each permutation's name.
    # Those of a message are its count, 1, its bus and then its fields.
    rules: dict[str, list[list[Form]]]


def term(text: str) -> tuple[int, Cell]:
    if text.lstrip("-").isdigit():
        return int(text), CONSTANT
    factor, _, cell = text.rpartition("*")
    sort, i, j, *_ = [*cell.split("."), "0", "0"]
    return int(factor or 1), (sort, int(i), int(j))


@cache
def tables(suite: str) -> dict[str, Table]:
    """Every table by its name, in the file's order."""

    def forms(texts: list[Any]) -> list[Form]:
        texts = [text[suite] if isinstance(text, dict) else text for text in texts]
        return [[term(part) for part in text.split(" + ")] for text in texts]

    result = {}
    for table in load("tables"):
        rules = {name: [forms(h) for h in hashes] for name, hashes in table["hashes"].items()}
        rules["products"] = [forms(product["forms"]) for product in table["products"]]
        rules["messages"] = [
            forms([m["count"], "1", str(m["bus"]), *m["fields"]]) for m in table["messages"]
        ]
        result[table["name"]] = Table(table["columns"], rules)
    return result
