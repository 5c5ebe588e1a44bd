//! The tables of one proof at their heights, and where each of their parts lies in a stack.
//!
//! Columns, products, messages and each permutation's slots are stacked, every sort by itself.

pub use hq_columns::stack::Stack;
use hq_columns::stack::pieces;
use hq_suites::KoalaSuite;

use crate::table::{Hash, Table};
use crate::{LANES, TableId};

/// Some consecutive rows of a table: a power of two of them.
#[derive(Clone, Copy, Debug)]
pub struct Instance {
    pub id: TableId,
    pub table: &'static Table,
    pub first_row: usize,
    pub log_rows: usize,
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub suite: KoalaSuite,
    pub instances: Vec<Instance>,
}

impl Instance {
    pub const fn rows(&self) -> usize {
        1 << self.log_rows
    }
}

impl Layout {
    /// Each table's rows are a multiple of [`LANES`], and it has an instance for each of their bits.
    pub fn new(suite: KoalaSuite, heights: &[(TableId, usize)]) -> Self {
        let mut instances = Vec::new();
        for &(id, rows) in heights {
            assert!(rows.is_multiple_of(LANES));
            let table = id.table(suite);
            let instance = |(first_row, log_rows)| Instance { id, table, first_row, log_rows };
            instances.extend(pieces(rows).map(instance));
        }
        instances.sort_by_key(|instance| std::cmp::Reverse(instance.log_rows));
        Self { suite, instances }
    }

    pub fn rows(&self, id: TableId) -> usize {
        self.instances.iter().filter(|instance| instance.id == id).map(Instance::rows).sum()
    }

    pub fn columns(&self) -> Stack {
        self.stack(|table| table.width)
    }

    pub fn products(&self) -> Stack {
        self.stack(|table| table.products.len())
    }

    pub fn messages(&self) -> Stack {
        self.stack(|table| table.messages.len())
    }

    /// Each permutation that some table applies, with its slots.
    pub fn hashes(&self) -> Vec<(Hash, Stack)> {
        let stacks = Hash::ALL.map(|hash| (hash, self.stack(|table| table.slots(hash).len())));
        stacks.into_iter().filter(|(_, stack)| stack.len > 0).collect()
    }

    fn stack(&self, parts: impl Fn(&Table) -> usize) -> Stack {
        Stack::new(self.instances.iter().map(|one| parts(one.table) << one.log_rows))
    }
}
