//! The prover of the plain sumchecks over cells and their weights.
//!
//! An instance that still has rows to bind is held as one weighted sum of cells for each row. Only
//! when they are all bound do its cells get a value each.

use std::array::from_fn;

use hq_binary_air::layout::Layout;
use hq_binary_air::trace::{Row, Trace};
use p3_binary_field::Poly192Unreduced as Unreduced;
use p3_field::PrimeCharacteristicRing;
use rayon::prelude::*;

use crate::field::Ext;
use crate::polynomial::{eq_table, line};
use crate::protocol::gather::Unknown;
use crate::protocol::weights::Weights;
use crate::prover::writer::Writer;

/// The cells of a row that one thread evaluates at a time.
const TILE: usize = 128;

/// Weights, and the values that they weigh. Each place has `lists` of them, and zeros come after.
struct Terms {
    lists: usize,
    entries: Vec<[Ext; 2]>,
}

pub struct Gather<'a> {
    layout: &'a Layout,
    trace: &'a Trace,
    sums: &'a [Weights<Ext>],
    unknown: Unknown,
    /// For each instance with rows to bind, and each sum, a term for each row.
    by_row: Vec<Vec<Terms>>,
    /// The other instances, which are the end of the stack.
    by_cell: Terms,
}

impl<'a> Gather<'a> {
    pub fn new(
        (layout, trace): (&'a Layout, &'a Trace),
        sums: &'a [Weights<Ext>],
        unknown: Unknown,
    ) -> Self {
        let of_instance = |at: usize| {
            let instance = &layout.instances[at];
            let of_sum = |sum: &Weights<Ext>| {
                let weights =
                    unknown.cells(instance.id.table()).map(|cell| (cell, sum.cells[at][cell]));
                let weights = Vec::from_iter(weights.filter(|(_, weight)| *weight != Ext::ZERO));
                let of_rows = eq_table(&sum.point[..instance.log_rows], Ext::ONE);
                let rows = trace.rows_of(instance).par_iter().zip(of_rows);
                let entries = rows.map(|(row, weight)| [weight, weigh(row, &weights)]).collect();
                Terms { lists: 1, entries }
            };
            sums.iter().map(of_sum).collect()
        };
        let by_row = (0..layout.instances.len()).map(of_instance).collect();
        let by_cell = Terms { lists: unknown.lists(), entries: Vec::new() };
        Self { layout, trace, sums, unknown, by_row, by_cell }
    }

    pub fn sum(&self) -> Ext {
        let entries = self.by_row.iter().flatten().flat_map(|terms| &terms.entries);
        entries.map(|&[weight, value]| weight * value).sum()
    }

    /// Returns the point, and each list's value there.
    pub fn prove(mut self, writer: &mut Writer, variables: usize) -> (Vec<Ext>, Vec<Ext>) {
        let mut point = Vec::new();
        loop {
            self.open_bound_instances(&point);
            if point.len() == variables {
                return (point, self.by_cell.entries.iter().map(|&[_, value]| value).collect());
            }
            let mut all =
                Vec::from_iter(self.by_row.iter_mut().flatten().chain([&mut self.by_cell]));
            let add = |sums: [Ext; 2], [low, high]: [[Ext; 2]; 2]| {
                [sums[0] + low[0] * low[1], sums[1] + (low[0] + high[0]) * (low[1] + high[1])]
            };
            writer
                .write_many(&all.iter().flat_map(|terms| terms.pairs()).fold([Ext::ZERO; 2], add));
            let challenge = writer.draw();
            for terms in &mut all {
                let bind =
                    |[low, high]: [[Ext; 2]; 2]| from_fn(|at| line(low[at], high[at], challenge));
                terms.entries = terms.pairs().map(bind).collect();
            }
            point.push(challenge);
        }
    }

    /// Gives each cell of the instances whose rows are all at `point` a term of its own.
    fn open_bound_instances(&mut self, point: &[Ext]) {
        while let Some(at) = self.by_row.len().checked_sub(1)
            && self.layout.instances[at].log_rows == point.len()
        {
            let (instance, of_sums) = (&self.layout.instances[at], self.by_row.remove(at));
            let (rows, of_rows) = (self.trace.rows_of(instance), eq_table(point, Ext::ONE));
            let cells = Vec::from_iter(self.unknown.cells(instance.id.table()));
            let weight = |cell: usize| {
                let sums = self.sums.iter().zip(&of_sums);
                sums.map(|(sum, terms)| sum.cells[at][cell] * terms.entries[0][0]).sum::<Ext>()
            };
            let entries = cells.par_chunks(TILE).flat_map_iter(|cells| {
                let mut values = [Unreduced::ZERO; TILE];
                for (row, of_row) in rows.iter().zip(&of_rows) {
                    for (value, &cell) in
                        values.iter_mut().zip(&row.cells[cells[0]..][..cells.len()])
                    {
                        *value += of_row.mul_base_unreduced(cell);
                    }
                }
                cells.iter().zip(values).map(|(&cell, value)| [weight(cell), value.reduce()])
            });
            let entries: Vec<_> = entries.collect();
            self.by_cell.entries.splice(..0, entries);
        }
    }
}

impl Terms {
    /// Each list's entries at two neighbouring places.
    fn pairs(&self) -> impl Iterator<Item = [[Ext; 2]; 2]> {
        self.entries.chunks(2 * self.lists).flat_map(|places| {
            let (low, high) = places.split_at(self.lists);
            (0..self.lists).map(|list| [low[list], high.get(list).copied().unwrap_or_default()])
        })
    }
}

fn weigh(row: &Row, weights: &[(usize, Ext)]) -> Ext {
    let terms = weights.iter().map(|&(cell, weight)| weight.mul_base_unreduced(row.cells[cell]));
    terms.fold(Unreduced::ZERO, |sum, term| sum + term).reduce()
}
