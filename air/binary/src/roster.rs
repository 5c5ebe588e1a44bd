//! The roster table: a row hashes one node of the committee's tree from its children.

use hq_columns::{Columns, columns, lift};
use hq_suites::keccak::roster::NODE_TAG;

use crate::bus::{Opened, Port, Side};
use crate::form::{Cell, Form};
use crate::sponge::{DIGEST, last_block};
use crate::table::{Table, named};

columns! {
    pub struct Row<T> {
        pub depth: T,
        pub index: T,
        pub children: [[T; DIGEST]; 2],
        /// For each of [`Port::OF_NODE`].
        pub next: [T; 3],
    }
}

pub fn table() -> Table {
    let mut table = Table::new(Row::<Cell>::WIDTH);
    let Row { depth, index, children: [left, right], next } = named::<Row<Cell>>();
    let cells = [depth, index].into_iter().chain(left).chain(right).map(Form::from);
    let node = table.permute(0, last_block([NODE_TAG.into()].into_iter().chain(cells)));
    // Else a node's child is not the hash of the row below, and the forger seats any key.
    for ((port, digest), next) in Port::OF_NODE.into_iter().zip([node, left, right]).zip(next) {
        table.wire(port, digest, next);
    }
    // Else the forger picks the rings, or the node's place.
    let (row, depth, index) = (Cell::ROW.into(), depth.into(), index.into());
    table.send(Side::Provides, &Opened::<Form> { row, depth, index, next: lift(&next) });
    table
}
