//! The columns' codewords, which are never held whole.
//!
//! All leaves are encoded and hashed a batch at a time, and the queried ones are computed again.
//! That is faster than faulting in the memory to keep them.

use std::iter::zip;

use p3_binary_dft::{ButterflyField, domain_point};
use p3_field::{PackedValue, PrimeCharacteristicRing};
use rayon::prelude::*;

use super::columns::Columns;
use crate::field::{F, Packed};
use crate::hash::{self, Digest, Domain};

/// The last levels of the transform, and the hash, run on so many leaves while they are in cache.
const LOG_BLOCK: usize = 7;
/// Short cosets are encoded several at a time, so that threads meet less often.
const MIN_LOG_BATCH: usize = 13;
/// Limbs between columns, which would otherwise all fall into the same cache sets.
const STAGGER: usize = 8;

/// The digest of each of the 2^`depth` leaves.
pub fn hash_leaves(columns: &Columns<'_>, depth: usize) -> Vec<Digest> {
    let (width, batch) = (columns.all.len(), batch(columns.log_stripe, depth));
    let (log_block, stride) = (columns.log_stripe.min(LOG_BLOCK), batch + STAGGER);
    let mut partial = F::zero_vec(width * stride);
    let mut digests = vec![Digest::default(); 1 << depth];
    for (start, digests) in zip((0..).step_by(batch), digests.chunks_mut(batch)) {
        // The first levels treat a column as a matrix that has a block in each row.
        partial.par_chunks_mut(stride).zip(&columns.all).for_each(|(out, column)| {
            let cosets = out[..batch].chunks_mut(column.len());
            for (first, coset) in zip((start..).step_by(column.len()), cosets) {
                coset.copy_from_slice(column);
                transform(coset, 1 << log_block, first >> log_block);
            }
        });
        let blocks = digests.par_chunks_mut(1 << log_block).enumerate();
        let scratch = || F::zero_vec(width << log_block);
        blocks.for_each_init(scratch, |leaves, (block, digests)| {
            let first = block << log_block;
            for (at, leaf) in zip(first.., leaves.chunks_exact_mut(width)) {
                zip(leaf, partial[at..].chunks(stride)).for_each(|(out, from)| *out = from[0]);
            }
            transform(leaves, width, start + first);
            digests.copy_from_slice(&hash::many(Domain::Leaf, leaves, width));
        });
    }
    digests
}

/// The limbs of the leaves at the distinct, ascending `indices`, one leaf after another.
pub fn leaves(columns: &Columns<'_>, indices: &[usize]) -> Vec<F> {
    let steps = steps(indices, columns.log_stripe);
    let scratch = || F::zero_vec(1 << columns.log_stripe);
    let symbols = columns.all.par_iter().map_init(scratch, |scratch, column| {
        let mut symbols = Vec::with_capacity(indices.len());
        for step in &steps {
            step.take(column, scratch);
            symbols.extend((step.level == 0).then_some(scratch[1]));
        }
        symbols
    });
    let symbols: Vec<_> = symbols.collect();
    (0..indices.len()).flat_map(|at| symbols.iter().map(move |column| column[at])).collect()
}

/// A bound on what [`hash_leaves`] or [`leaves`] holds while it runs, besides its result.
pub fn scratch_limbs(width: usize, log_stripe: usize, depth: usize) -> usize {
    // A block is there as limbs, and as bytes with their tags and digests.
    let block = (2 * width + 12) << LOG_BLOCK;
    width * (batch(log_stripe, depth) + STAGGER) + rayon::current_num_threads() * block
}

fn batch(log_stripe: usize, depth: usize) -> usize {
    1 << log_stripe.max(MIN_LOG_BATCH).min(depth)
}

/// From coefficients to the values at the leaves from `first` on, for each column of a matrix.
fn transform(rows: &mut [F], width: usize, first: usize) {
    F::lch_transform::<false>(rows, width, domain_point(first));
}

/// Puts a value in place of W_`level`, which halves a polynomial's coefficients.
struct Step {
    level: usize,
    /// `None` if it is one more than the value of this level's step before.
    value: Option<F>,
}

/// The part of the transform that leads to `indices`, depth first.
fn steps(indices: &[usize], levels: usize) -> Vec<Step> {
    let mut steps = Vec::new();
    for (at, &index) in indices.iter().enumerate() {
        let changed = indices[..at].last().map_or(usize::MAX, |before| before ^ index);
        steps.extend((0..levels).rev().filter(|level| changed >> level != 0).map(|level| Step {
            level,
            value: (changed >> level != 1).then(|| domain_point(index >> level)),
        }));
    }
    steps
}

impl Step {
    /// The 2^k coefficients that level k leaves are at `scratch[2^k..]`.
    #[allow(clippy::useless_conversion, reason = "only on some processors is a vector one limb")]
    fn take(&self, column: &[F], scratch: &mut [F]) {
        let half = 1 << self.level;
        let (out, above) = scratch[half..].split_at_mut(half);
        let (low, high) = if above.is_empty() { column } else { above }.split_at(half);
        match self.value {
            None => zip(out, high).for_each(|(out, &high)| *out += high),
            Some(value) if half < Packed::WIDTH => combine(out, low, high, value),
            Some(value) => {
                let [low, high] = [low, high].map(Packed::pack_slice);
                combine(Packed::pack_slice_mut(out), low, high, value.into());
            }
        }
    }
}

fn combine<R: PrimeCharacteristicRing + Copy>(out: &mut [R], low: &[R], high: &[R], value: R) {
    zip(out, zip(low, high)).for_each(|(out, (&low, &high))| *out = low + high * value);
}
