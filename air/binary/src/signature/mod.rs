//! The signature table: a row checks both layers of one signature, and hashes its key into a leaf of
//! the committee's tree.

pub mod layer;

use hq_columns::{Columns, columns, lift};
use hq_suites::keccak::HEIGHT;
use hq_suites::keccak::roster::LEAF_TAG;

use self::layer::{Context, Layer};
use crate::bus::{Port, Side, Signed};
use crate::form::{Cell, Form};
use crate::sponge::{DIGEST, WORD, last_block};
use crate::table::{Table, named};

pub const LAYERS: usize = hq_suites::keccak::LAYERS.len();
/// The slot that hashes the key. Those of the layers come before it.
pub const MEMBER_SLOT: usize = LAYERS * layer::SLOTS;

columns! {
    pub struct Row<T> {
        pub message: [T; DIGEST],
        /// Of the slot signed at, lowest first.
        pub bits: [T; LAYERS * HEIGHT],
        pub parameter: [T; WORD],
        /// The bottom one first.
        pub layers: [Layer<T>; LAYERS],
        /// For [`Port::Member`].
        pub next: T,
    }
}

pub fn table() -> Table {
    let (mut table, row) = (Table::new(Row::<Cell>::WIDTH), named::<Row<Cell>>());
    for bit in row.bits {
        // Else the same slot has other "bits", and so other turns and nodes.
        table.bit("slot's bit", bit);
    }
    let mut message = &row.message[..];
    for (layer, columns) in hq_suites::keccak::LAYERS.into_iter().zip(&row.layers) {
        let (parameter, bits) = (row.parameter, &row.bits[layer.lowest_level()..]);
        columns.constrain(&mut table, &Context { layer, parameter, bits, message });
        message = &columns.root;
    }

    let key = row.layers[LAYERS - 1].root.into_iter().chain(row.parameter).map(Form::from);
    let leaf = table.permute(MEMBER_SLOT, last_block([LEAF_TAG.into()].into_iter().chain(key)));
    // Else any key signs for the member.
    table.wire(Port::Member, leaf, row.next);
    // Else the row is about another message, slot or member than the claim.
    let signed = Signed::<Form> {
        row: Cell::ROW.into(),
        slot: Form::packed(row.bits, 1),
        message: lift(&row.message),
        next: row.next.into(),
    };
    table.send(Side::Provides, &signed);
    table
}
