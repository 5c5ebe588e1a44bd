//! Weighted sums of bits, which are most of the prover's work.
//!
//! Each byte of a vector of [`Bits`] is a track, with a sum of its own. A [`Table`] has the weights
//! of a byte's eight bits, and serves all tracks at once. It may also have a *shift*, a word that
//! it adds to every sum, but only if it is the first table of those sums.

cfg_select! {
    all(target_feature = "gfni", target_feature = "avx512vbmi") => {
        #[cfg(test)]
        mod avx2;
        mod gfni;
        pub use self::gfni::{Sums, Table};
    }
    target_feature = "avx2" => {
        mod avx2;
        pub use self::avx2::{Sums, Table};
    }
    _ => {}
}
#[cfg(any(test, not(target_feature = "avx2")))]
mod portable;
#[cfg(test)]
mod tests;
#[cfg(target_feature = "avx2")]
mod vector;

use std::array::from_fn;

use p3_field::{PackedFieldExtension, PrimeCharacteristicRing};

#[cfg(not(target_feature = "avx2"))]
pub use self::portable::{Bits, Sums, Table, prefetch};
#[cfg(target_feature = "avx2")]
pub use self::vector::{Bits, prefetch};
use super::tracks::{Tracks, WIDTH, pack};
use crate::field::{Ext, F, PackedExt};
use crate::polynomial::eq_table;

/// The weights that bind the first variables of a track's bits to a point.
pub struct Bound(Vec<PackedExt>);

impl Bound {
    pub fn new(point: &[Ext]) -> Self {
        Self(
            eq_table(point, Ext::ONE)
                .chunks_exact(WIDTH)
                .map(|words| pack(|at| words[at]))
                .collect(),
        )
    }

    /// How many tables they take.
    pub fn bytes(&self) -> usize {
        self.0.len() * WIDTH / 8
    }

    /// Makes `tables` give `scale` times the bits' value at the point, plus `shift`.
    pub fn set(&self, tables: &mut [Table], scale: Ext, shift: Ext) {
        let scale = PackedExt::from(scale);
        for (table, bound) in tables.iter_mut().zip(self.0.chunks_exact(8 / WIDTH)) {
            let mut weights = [Ext::ZERO; 8];
            for (weights, &bound) in weights.chunks_exact_mut(WIDTH).zip(bound) {
                PackedFieldExtension::<F, Ext>::to_ext_slice(&(bound * scale), weights);
            }
            table.set(&weights);
        }
        tables[0].shift(shift);
    }
}

/// A table for each eight `weights`.
pub fn tables(weights: &[Ext]) -> Vec<Table> {
    let mut tables = vec![Table::default(); weights.len() / 8];
    tables.iter_mut().zip(weights.as_chunks().0).for_each(|(table, weights)| table.set(weights));
    tables
}

/// Adds `bits(i)` by table i, for an even number of tables.
#[inline(always)]
pub fn add_all(sums: &mut Sums, tables: &[Table], bits: impl Fn(usize) -> Bits) {
    let (fours, rest) = tables.as_chunks::<4>();
    for (at, tables) in fours.iter().enumerate() {
        sums.add(tables, from_fn(|i| bits(4 * at + i)));
    }
    if let Some(tables) = rest.first_chunk::<2>() {
        sums.add(tables, from_fn(|i| bits(4 * fours.len() + i)));
    }
}

/// The sums of [`add_all`] alone.
#[inline(always)]
pub fn weigh(tables: &[Table], bits: impl Fn(usize) -> Bits, tracks: &mut Tracks) {
    if let Ok(tables) = <&[Table; 2]>::try_from(tables) {
        return Sums::of_two(tables, [bits(0), bits(1)], tracks);
    }
    let (first, rest) = tables.split_first_chunk::<4>().expect("an even number above two");
    let mut sums = Sums::of(first, from_fn(&bits));
    add_all(&mut sums, rest, |at| bits(first.len() + at));
    sums.write(tracks);
}
