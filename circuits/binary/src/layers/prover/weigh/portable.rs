//! The lookups one track at a time, for processors without AVX2.

use std::array::from_fn;

use p3_field::PrimeCharacteristicRing;

use super::{Bits, TRACKS, Tracks, track_of, tracks};
use crate::field::Ext;

/// The 16 sums for the low half of a track, and those for the high half.
#[derive(Clone, Copy)]
pub struct Table([[Ext; 16]; 2]);

impl Table {
    pub fn new(weights: &[Ext; 8]) -> Self {
        Self(from_fn(|half| {
            let mut sums = [Ext::ZERO; 16];
            for bits in 1..16_usize {
                sums[bits] =
                    sums[bits & (bits - 1)] + weights[4 * half + bits.trailing_zeros() as usize];
            }
            sums
        }))
    }

    /// Adds `word` to every sum.
    pub fn shift(&mut self, word: Ext) {
        self.0[0].iter_mut().for_each(|sum| *sum += word);
    }
}

#[derive(Clone, Copy, Default)]
pub struct Sums([Ext; TRACKS]);

impl Sums {
    #[inline]
    pub fn add<const N: usize>(&mut self, tables: &[Table; N], bits: [Bits; N]) {
        let bytes = bits.map(|bits| bits.to_bits().to_words().map(u64::to_le_bytes));
        for place in 0..TRACKS {
            let sum = &mut self.0[track_of(place)];
            for (Table([low, high]), bytes) in tables.iter().zip(&bytes) {
                let byte = usize::from(bytes.as_flattened()[place]);
                *sum += low[byte % 16] + high[byte / 16];
            }
        }
    }

    pub fn tracks(&self) -> Tracks {
        tracks(|track| self.0[track])
    }

    pub(super) fn of_two(tables: &[Table; 2], bits: [Bits; 2], sums: &mut Tracks) {
        let mut both = Self::default();
        both.add(tables, bits);
        *sums = both.tracks();
    }
}
