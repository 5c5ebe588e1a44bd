"""Where a shape puts its cells and rules (protocol.md, "Stacks"), and its WHIR parameters."""

from dataclasses import dataclass

from .data import load
from .field import log2_up
from .hashes import Permutation, permutation
from .shapes import Shape
from .tables import Table, tables

# How many outputs of each permutation a table can read, in the order of the output stack.
OUTPUTS = {"narrow": 8, "wide": 17, "proof_narrow": 8, "proof_wide": 24}


@dataclass(frozen=True)
class Instance:
    table: Table
    first_row: int
    log_rows: int
    starts: dict[str, int]  # Its first index in each stack.

    def index(self, stack: str, i: int) -> int:
        """The index of the top row of its column or rule number i."""
        return self.starts[stack] + (i << self.log_rows)


@dataclass(frozen=True)
class Batch:
    permutation: Permutation
    hashes: int
    variables: int
    outputs: range  # Its columns in the output stack.


@dataclass(frozen=True)
class WhirRound:
    variables: int  # Before it folds.
    fold: int
    log_inv_rate: int
    queries: int
    fold_work: int
    query_work: int
    johnson: int


class Layout:
    def __init__(self, suite: str, shape: Shape) -> None:
        self.block_bits = shape.block_bits
        pieces = [
            (table, rows >> (i + 1) << (i + 1), i)
            for name, table in tables(suite).items()
            if (rows := shape.rows.get(name))
            for i in range(rows.bit_length())
            if rows >> i & 1
        ]
        self.sizes = dict.fromkeys(["columns", "messages", "products", *OUTPUTS], 0)
        self.instances = []
        for table, first_row, log_rows in sorted(pieces, key=lambda piece: -piece[2]):
            self.instances.append(Instance(table, first_row, log_rows, dict(self.sizes)))
            self.sizes["columns"] += table.columns << log_rows
            for stack, rules in table.rules.items():
                self.sizes[stack] += len(rules) << log_rows
        self.variables = {stack: log2_up(size) for stack, size in self.sizes.items()}

        self.batches = {}
        column = 0
        for name, outputs in OUTPUTS.items():
            if hashes := self.sizes[name]:
                variables, columns = max(self.variables[name], 7), range(column, column + outputs)
                self.batches[name] = Batch(permutation(suite, name), hashes, variables, columns)
                column += outputs
        self.batch_variables = max(batch.variables for batch in self.batches.values())  # R
        self.variables["outputs"] = self.batch_variables + log2_up(column)

        self.whir = []
        left = self.variables["columns"]
        for parameters in load("parameters")["whir"][shape.whir][str(left)]:
            self.whir.append(WhirRound(left, **parameters))
            left -= parameters["fold"]
