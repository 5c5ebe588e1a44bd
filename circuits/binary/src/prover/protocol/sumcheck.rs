//! The prover of [`crate::protocol::sumcheck::weighted`].

use std::array::from_fn;
use std::borrow::Cow;

use p3_binary_field::Poly192Unreduced as Unreduced;
use p3_field::PrimeCharacteristicRing;
use rayon::prelude::*;

use crate::field::Ext;
use crate::polynomial::{eq_table, line};
use crate::prover::writer::Writer;

/// The log of the pairs that are worth a thread.
const TASK_BITS: usize = 9;

/// The polynomial is a function of `N` lists, which have `entries` and then `padding`. Along the
/// line from one entry to another, `slopes` gives its rise from 0 to 1, and its coefficient of t².
/// Returns the lists' values at the new point.
pub fn weighted<const N: usize>(
    writer: &mut Writer,
    point: &mut [Ext],
    (entries, padding): (&[[Ext; N]], [Ext; N]),
    slopes: impl Fn(&[Ext; N], &[Ext; N]) -> [Ext; 2] + Sync,
) -> [Ext; N] {
    let mut entries = Cow::from(entries);
    for variable in 0..point.len() {
        let rest = &point[variable + 1..];
        let (within, of_tasks) = rest.split_at(TASK_BITS.min(rest.len()));
        let (within, of_tasks) = (eq_table(within, Ext::ONE), eq_table(of_tasks, Ext::ONE));
        // Two entries of padding have no slope, and so add nothing.
        let task = |(entries, scale): (&[[Ext; N]], Ext)| {
            let pairs = entries.chunks(2).zip(&within);
            let sums = pairs.fold([Unreduced::ZERO; 2], |sums, (pair, weight)| {
                let slopes = slopes(&pair[0], pair.get(1).unwrap_or(&padding));
                from_fn(|at| sums[at] + slopes[at].mul_unreduced(*weight))
            });
            sums.map(|sum| sum.reduce() * scale)
        };
        let tasks = entries.par_chunks(2 * within.len()).zip(of_tasks).map(task);
        let [rise, square] = tasks.reduce(|| [Ext::ZERO; 2], |a, b| from_fn(|at| a[at] + b[at]));
        writer.write_many(&[rise + square, square]);

        let challenge = writer.draw();
        let bind = |pair: &[[Ext; N]]| {
            from_fn(|list| line(pair[0][list], pair.get(1).unwrap_or(&padding)[list], challenge))
        };
        entries =
            Cow::Owned(entries.par_chunks(2).with_min_len(1 << TASK_BITS).map(bind).collect());
        point[variable] = challenge;
    }
    entries[0]
}

/// The rise and the coefficient of t² of a product of two lines, each given at 0 and at 1.
#[inline]
pub fn of_product(a: [Ext; 2], b: [Ext; 2]) -> [Ext; 2] {
    let rise = a[0].mul_unreduced(b[0]) + a[1].mul_unreduced(b[1]);
    [rise.reduce(), (a[0] + a[1]) * (b[0] + b[1])]
}
