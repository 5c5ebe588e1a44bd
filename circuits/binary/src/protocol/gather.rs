//! From weighted sums of cells at several points, to a claim on their stack at one point.

use std::ops::Range;

use hq_binary_air::layout::{Layout, Stack};
use hq_binary_air::sponge::LANES;
use hq_binary_air::table::Table;

use super::weights::Weights;
use crate::field::Scalar;
use crate::polynomial::{eq_points, eq_range};

/// The cells whose values the verifier does not know.
#[derive(Clone, Copy)]
pub enum Unknown {
    /// They make one list: the stack of columns.
    Columns,
    /// They make a list for each lane, in the order of the stack of slots.
    Outputs,
}

impl Unknown {
    /// Where a row has them. Neighbouring cells take turns at the lists.
    pub const fn cells(self, table: &Table) -> Range<usize> {
        match self {
            Self::Columns => table.columns(),
            Self::Outputs => table.outputs(),
        }
    }

    pub const fn lists(self) -> usize {
        match self {
            Self::Columns => 1,
            Self::Outputs => LANES,
        }
    }

    fn stack(self, layout: &Layout) -> Stack {
        layout.stack(|table| self.cells(table).len() / self.lists())
    }

    /// For each list, the weights that all `sums` give its cells, as a polynomial at `point`.
    pub fn weights_at<V: Scalar>(
        self,
        layout: &Layout,
        sums: &[Weights<V>],
        point: &[V],
    ) -> Vec<V> {
        let (mut totals, starts) = (vec![V::zero(); self.lists()], self.stack(layout).starts);
        for (at, (instance, start)) in layout.instances.iter().zip(starts).enumerate() {
            let (cells, log_rows) = (self.cells(instance.id.table()), instance.log_rows);
            let parts = cells.len() / self.lists();
            let shares = eq_range(&point[log_rows..], V::one(), start >> log_rows, parts);
            for sum in sums {
                let of_rows = eq_points(&sum.point[..log_rows], point);
                let weights = &sum.cells[at][cells.clone()];
                for (list, total) in totals.iter_mut().enumerate() {
                    let terms = weights[list..].iter().step_by(self.lists()).zip(&shares);
                    let weight = terms.fold(V::zero(), |rest, (&a, &b)| a.mul_add(b, rest));
                    *total = weight.mul_add(of_rows, *total);
                }
            }
        }
        totals
    }
}
