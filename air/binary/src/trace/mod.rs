//! The cells of both tables of one proof, row by row.

mod inspect;
mod row;
pub mod signature;

use hq_suites::InvalidSignature;
use rayon::prelude::*;

pub use self::inspect::{Objection, Sent};
pub use self::row::{Row, Sheet, permute};
use self::signature::Witness;
use crate::boundary::Boundary;
use crate::form::{Cell, F};
use crate::layout::{Instance, Layout, TableId};
use crate::roster;
use crate::sponge::DIGEST;
use crate::table::{Table, named};

/// The places of a stack that are worth a thread.
const TASK: usize = 1024;

/// The committee's nodes, by depth and index.
pub type Tree<'a> = &'a (dyn Fn(usize, usize) -> [u64; DIGEST] + Sync);

#[derive(Clone)]
pub struct Trace {
    pub boundary: Boundary,
    /// Of each of [`TableId::ALL`].
    pub rows: [Vec<Row>; 2],
}

impl Trace {
    /// `witnesses` are those of the statement's signers.
    pub fn new(
        boundary: Boundary,
        [signatures, nodes]: [usize; 2],
        witnesses: &[Witness],
        tree: Tree<'_>,
    ) -> Result<Self, InvalidSignature> {
        let signature = |number| {
            let mut row = Row::new(TableId::Signature, number);
            let witness = &witnesses[boundary.signer(number)];
            signature::fill(&mut row, &boundary.signed(number), witness).map(|()| row)
        };
        let signatures =
            (0..signatures).into_par_iter().map(signature).collect::<Result<_, _>>()?;
        let nodes =
            (0..nodes).into_par_iter().map(|number| fill_node(&boundary, number, tree)).collect();
        Ok(Self { boundary, rows: [signatures, nodes] })
    }

    pub fn layout(&self) -> Layout {
        Layout::new(self.rows.each_ref().map(Vec::len))
    }

    pub fn rows_of(&self, instance: &Instance) -> &[Row] {
        &self.rows[instance.id as usize][instance.first_row..][..1 << instance.log_rows]
    }

    /// The stack of so many `parts` of each table, with the `value` of each part in each row.
    pub fn stacked<T: Send>(
        &self,
        parts: impl Fn(&Table) -> usize,
        value: impl Fn(&Table, usize, &[F]) -> T + Sync,
    ) -> Vec<T> {
        let layout = self.layout();
        let mut stack = Vec::with_capacity(layout.stack(&parts).len);
        for instance in &layout.instances {
            let (table, rows, bits) =
                (instance.id.table(), self.rows_of(instance), instance.log_rows);
            let places = (0..parts(table) << bits).into_par_iter().with_min_len(TASK);
            let at = |place: usize| value(table, place >> bits, &rows[place % (1 << bits)].cells);
            stack.par_extend(places.map(at));
        }
        stack
    }
}

/// A row of the roster table. Padding has zeros for children.
pub fn fill_node(boundary: &Boundary, number: usize, tree: Tree<'_>) -> Row {
    let (mut row, task) = (Row::new(TableId::Roster, number), boundary.opened(number));
    let roster::Row { depth, index, children, next } = named::<roster::Row<Cell>>();
    row.set_all(&[depth, index], &[task.depth, task.index].map(F::to_bits));
    row.set_all(&next, &task.next.map(F::to_bits));
    if let Some((depth, index)) = boundary.node(number) {
        for (side, child) in children.iter().enumerate() {
            row.set_all(child, &tree(depth + 1, 2 * index as usize + side));
        }
    }
    row.hash(0);
    row
}
