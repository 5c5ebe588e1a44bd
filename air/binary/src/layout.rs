//! The two tables at their heights, and where each of their parts lies in a stack.
//!
//! Columns, slots, products and each side's messages are stacked, every sort by itself.

use std::cmp::Reverse;
use std::sync::LazyLock;

pub use hq_columns::stack::Stack;
use hq_columns::stack::pieces;

use crate::bus::Side;
use crate::table::Table;
use crate::{roster, signature};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TableId {
    Signature,
    Roster,
}

/// Some consecutive rows of a table: a power of two of them.
#[derive(Clone, Copy, Debug)]
pub struct Instance {
    pub id: TableId,
    pub first_row: usize,
    pub log_rows: usize,
}

#[derive(Clone, Debug)]
pub struct Layout {
    /// Of each of [`TableId::ALL`].
    pub heights: [usize; 2],
    /// The tallest first.
    pub instances: Vec<Instance>,
}

impl TableId {
    pub const ALL: [Self; 2] = [Self::Signature, Self::Roster];

    pub fn table(self) -> &'static Table {
        static TABLES: LazyLock<[Table; 2]> =
            LazyLock::new(|| [signature::table(), roster::table()]);
        &TABLES[self as usize]
    }
}

impl Layout {
    /// A table has an instance for each bit of its height.
    pub fn new(heights: [usize; 2]) -> Self {
        let mut instances = Vec::new();
        for (id, height) in TableId::ALL.into_iter().zip(heights) {
            instances.extend(pieces(height).map(|(first_row, log_rows)| Instance {
                id,
                first_row,
                log_rows,
            }));
        }
        instances.sort_by_key(|instance| Reverse(instance.log_rows));
        Self { heights, instances }
    }

    pub fn columns(&self) -> Stack {
        self.stack(|table| table.width)
    }

    pub fn slots(&self) -> Stack {
        self.stack(|table| table.slots.len())
    }

    pub fn products(&self) -> Stack {
        self.stack(|table| table.products.len())
    }

    pub fn messages(&self, side: Side) -> Stack {
        self.stack(|table| table.messages(side).len())
    }

    pub fn stack(&self, parts: impl Fn(&Table) -> usize) -> Stack {
        Stack::new(self.instances.iter().map(|one| parts(one.id.table()) << one.log_rows))
    }
}
