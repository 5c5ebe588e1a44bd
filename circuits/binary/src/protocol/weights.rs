//! A weighted sum of cells: each cell of each instance, at one point of its rows, with a weight.

use hq_binary_air::form::{Cell, Form};
use hq_binary_air::layout::Layout;
use hq_binary_air::table::Table;

use crate::field::{F, Scalar};
use crate::polynomial::eq_range;

pub struct Weights<V> {
    /// An instance of 2^h rows is read at the first h coordinates.
    pub point: Vec<V>,
    /// By instance, and then by [`Cell::index`].
    pub cells: Vec<Vec<V>>,
}

impl<V: Scalar> Weights<V> {
    pub fn new(layout: &Layout, point: Vec<V>) -> Self {
        let zeros =
            layout.instances.iter().map(|one| vec![V::zero(); one.id.table().outputs().end]);
        Self { point, cells: zeros.collect() }
    }

    /// Adds the value at the point of a stack, in which a part counts as the sum of its `forms`, each
    /// times its factor.
    pub fn add<P>(
        &mut self,
        layout: &Layout,
        parts: impl Fn(&Table) -> &[P],
        forms: impl Fn(&P) -> &[Form],
        factors: &[V],
    ) {
        let starts = layout.stack(|table| parts(table).len()).starts;
        for ((instance, start), cells) in layout.instances.iter().zip(starts).zip(&mut self.cells) {
            let (parts, log_rows) = (parts(instance.id.table()), instance.log_rows);
            let shares =
                eq_range(&self.point[log_rows..], V::one(), start >> log_rows, parts.len());
            for (part, share) in parts.iter().zip(shares) {
                // Else a form would be left out of the proof.
                assert!(forms(part).len() <= factors.len());
                let read = forms(part).iter().zip(factors).filter(|(form, _)| !form.is_zero());
                for (form, &factor) in read {
                    let weight = share * factor;
                    for &(cell, coefficient) in form.terms() {
                        cells[cell.index()] = weight.scale_add(coefficient, cells[cell.index()]);
                    }
                }
            }
        }
    }

    /// The share of the sum that falls on the cells which the verifier knows.
    pub fn known(&self, layout: &Layout) -> V {
        layout.instances.iter().zip(&self.cells).fold(V::zero(), |sum, (instance, cells)| {
            let first = V::from(F::new(instance.first_row as u64));
            let bits = self.point[..instance.log_rows].iter().enumerate();
            let row = bits.fold(first, |row, (at, bit)| bit.scale_add(F::new(1 << at), row));
            cells[Cell::ROW.index()].mul_add(row, sum + cells[Cell::ONE.index()])
        })
    }
}
