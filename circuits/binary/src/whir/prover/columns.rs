//! A committed polynomial. A stripe of cells is one column, and a stripe of words is one for each limb.

use std::borrow::Cow;
use std::iter::zip;

use p3_binary_field::Poly192MixedAccumulator;
use p3_field::{PackedFieldExtension, PackedValue, PrimeCharacteristicRing};
use rayon::prelude::*;

use crate::field::{Ext, F, LIMBS, Packed, PackedExt, limbs, word};
use crate::polynomial::{dot, eq_table};

/// So many words stay in the nearest cache.
const LOG_RUN: usize = 9;

/// 1, y and y².
const UNITS: [Ext; LIMBS] = [
    Ext::new([F::ONE, F::ZERO, F::ZERO]),
    Ext::new([F::ZERO, F::ONE, F::ZERO]),
    Ext::new([F::ZERO, F::ZERO, F::ONE]),
];

pub struct Columns<'a> {
    /// Each has 2^`log_stripe` limbs.
    pub all: Vec<Cow<'a, [F]>>,
    pub log_stripe: usize,
    per_stripe: usize,
}

impl<'a> Columns<'a> {
    pub fn of_cells(cells: &'a [F], log_stripe: usize) -> Self {
        let mut all: Vec<_> = cells.chunks(1 << log_stripe).map(Cow::Borrowed).collect();
        if let Some(last) = all.last_mut().filter(|last| last.len() < 1 << log_stripe) {
            let mut padded = F::zero_vec(1 << log_stripe);
            padded[..last.len()].copy_from_slice(last);
            *last = padded.into();
        }
        Self { all, log_stripe, per_stripe: 1 }
    }

    pub fn of_words(words: &[Ext], log_stripe: usize) -> Self {
        let column = |at: usize| {
            let stripe = &words[(at / LIMBS) << log_stripe..][..1 << log_stripe];
            stripe.iter().map(|&word| limbs(word)[at % LIMBS]).collect()
        };
        let all = (0..LIMBS * (words.len() >> log_stripe)).map(column).collect();
        Self { all, log_stripe, per_stripe: LIMBS }
    }

    /// Each stripe's multilinear polynomial at `point`.
    pub fn at_point(&self, point: &[Ext]) -> Vec<Ext> {
        let (low, high) = point.split_at(point.len().min(LOG_RUN));
        let (low, high) = (eq_table(low, Ext::ONE), eq_table(high, Ext::ONE));
        let packed: Vec<_> = low
            .chunks(Packed::WIDTH)
            .map(<PackedExt as PackedFieldExtension<F, Ext>>::from_ext_slice)
            .collect();
        let run = |(run, &factor): (&[F], &Ext)| {
            let mut sum = Poly192MixedAccumulator::new();
            for (&weight, &limbs) in zip(&packed, Packed::pack_slice(run)) {
                sum.add_packed_dot_product(weight, limbs);
            }
            sum.finish() * factor
        };
        let column = |column: &Cow<'_, [F]>| zip(column.chunks(low.len()), &high).map(run).sum();
        let values: Vec<Ext> = self.all.par_iter().map(column).collect();
        values.chunks(self.per_stripe).map(|limbs| dot(limbs, &UNITS, Ext::ZERO)).collect()
    }

    /// Each stripe's symbol in a leaf.
    pub fn symbols(&self, leaf: &[F]) -> Vec<Ext> {
        leaf.chunks(self.per_stripe).map(word).collect()
    }

    /// The stripes' multilinear combination at `point`.
    pub fn fold(&self, point: &[Ext]) -> Vec<Ext> {
        let units = |weight| UNITS[..self.per_stripe].iter().map(move |&unit| unit * weight);
        let weights: Vec<Ext> = eq_table(point, Ext::ONE).into_iter().flat_map(units).collect();
        let mut folded = Ext::zero_vec(1 << self.log_stripe);
        folded.par_chunks_mut(1 << LOG_RUN).enumerate().for_each(|(run, out)| {
            let mut sums = vec![PackedExt::ZERO; out.len() / Packed::WIDTH];
            for (column, &weight) in zip(&self.all, &weights) {
                let weight = PackedExt::from(weight);
                for (sum, &limbs) in zip(&mut sums, Packed::pack_slice(&column[run << LOG_RUN..])) {
                    *sum += weight * limbs;
                }
            }
            for (sum, out) in zip(sums, out.chunks_mut(Packed::WIDTH)) {
                PackedFieldExtension::<F, Ext>::to_ext_slice(&sum, out);
            }
        });
        folded
    }
}
