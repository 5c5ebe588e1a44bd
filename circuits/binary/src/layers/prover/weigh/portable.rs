//! The lookups one track at a time, for processors without AVX2.

use std::array::from_fn;
use std::ops::{Add, Mul};

use p3_field::PrimeCharacteristicRing;

use crate::field::Ext;
use crate::layers::prover::tracks::{TRACKS, Tracks, track_of};

/// 256 elements of GF(2).
#[derive(Clone, Copy, Default)]
pub struct Bits([u64; 4]);

impl Bits {
    #[inline]
    pub fn from_words(words: [u64; 4]) -> Self {
        Self(words)
    }

    #[inline]
    pub fn words(self) -> [u64; 4] {
        self.0
    }

    #[inline]
    pub fn up<const BY: i32>(self) -> Self {
        Self(self.0.map(|word| word << BY))
    }

    #[inline]
    pub fn down<const BY: i32>(self) -> Self {
        Self(self.0.map(|word| word >> BY))
    }
}

impl Add for Bits {
    type Output = Self;

    #[inline]
    #[allow(clippy::suspicious_arithmetic_impl, reason = "GF(2)")]
    fn add(self, other: Self) -> Self {
        Self(from_fn(|at| self.0[at] ^ other.0[at]))
    }
}

impl Mul for Bits {
    type Output = Self;

    #[inline]
    #[allow(clippy::suspicious_arithmetic_impl, reason = "GF(2)")]
    fn mul(self, other: Self) -> Self {
        Self(from_fn(|at| self.0[at] & other.0[at]))
    }
}

/// The 16 sums for the low half of a track, and those for the high half.
#[derive(Clone, Copy, Default)]
pub struct Table([[Ext; 16]; 2]);

impl Table {
    pub fn set(&mut self, weights: &[Ext; 8]) {
        for (sums, weights) in self.0.iter_mut().zip(weights.chunks(4)) {
            sums[0] = Ext::ZERO;
            for bits in 1..16_usize {
                sums[bits] = sums[bits & (bits - 1)] + weights[bits.trailing_zeros() as usize];
            }
        }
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
        let bytes = bits.map(|bits| bits.0.map(u64::to_le_bytes));
        for place in 0..TRACKS {
            let sum = &mut self.0[track_of(place)];
            for (Table([low, high]), bytes) in tables.iter().zip(&bytes) {
                let byte = usize::from(bytes.as_flattened()[place]);
                *sum += low[byte % 16] + high[byte / 16];
            }
        }
    }

    #[inline]
    pub fn of<const N: usize>(tables: &[Table; N], bits: [Bits; N]) -> Self {
        let mut sums = Self::default();
        sums.add(tables, bits);
        sums
    }

    pub fn write(&self, tracks: &mut Tracks) {
        *tracks = Tracks::from_fn(|track| self.0[track]);
    }

    pub(super) fn of_two(tables: &[Table; 2], bits: [Bits; 2], sums: &mut Tracks) {
        Self::of(tables, bits).write(sums);
    }
}

/// These lookups are slower than memory.
#[cfg(not(target_feature = "avx2"))]
pub fn prefetch(_: &Bits) {}
