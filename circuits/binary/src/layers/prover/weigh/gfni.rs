//! The sums as products by 8 × 8 matrices of bits. Each gives a limb's eight bytes, for 8 tracks.

#![allow(unsafe_code, reason = "safe_arch lacks GFNI, and a shuffle of two vectors' bytes")]

use std::arch::x86_64::{_mm512_gf2p8affine_epi64_epi8, _mm512_permutex2var_epi8};
use std::array::from_fn;

use safe_arch::{m512i, permute_i8_m512i, set_splat_i64_m512i};

use super::vector::Bits;
use crate::field::{Ext, F, LIMBS, limbs};
use crate::layers::prover::tracks::{TRACKS, Tracks, track_of};

/// A quarter of [`Bits`] has eight tracks.
const QUARTERS: usize = TRACKS / 8;

/// A shuffle in which byte b of word w comes from the given place.
macro_rules! shuffle {
    (|$word:ident, $byte:ident| $from:expr) => {{
        let (mut shuffle, mut at) = ([0; 64], 0);
        while at < 64 {
            let ($word, $byte) = (at / 8, at % 8);
            shuffle[at] = $from as u8;
            at += 1;
        }
        shuffle
    }};
}

/// Word w gets byte w of each weight. GFNI wants a matrix's last row first.
const BY_BYTE: [u8; 64] = shuffle!(|word, byte| 8 * (7 - byte) + word);
/// Word w gets byte w of one limb, eight times.
const SPREAD: [u8; 64] = shuffle!(|word, _byte| word);
/// The first eight tracks come from quarters 0 and 2, and so do the next eight.
const BY_TRACK: [[u8; 64]; 2] =
    [shuffle!(|track, byte| place(track, byte)), shuffle!(|track, byte| place(8 + track, byte))];

/// Where a byte of a track's limb is, in the sums of quarters 0 and 2.
const fn place(track: usize, byte: usize) -> usize {
    let mut place = 0;
    while track_of(place) != track {
        place += 1;
    }
    place / 16 * 64 + 8 * byte + place % 16
}

#[derive(Clone, Copy, Default)]
pub struct Table {
    /// For each byte of a limb, the matrix that takes a track's bits to it.
    matrices: [m512i; LIMBS],
    shift: Ext,
}

impl Table {
    #[inline(always)]
    pub fn set(&mut self, weights: &[Ext; 8]) {
        let unit_columns = splat(0x0102_0408_1020_4080);
        let matrices = from_fn(|limb| {
            let weights: [u64; 8] = from_fn(|bit| limbs(weights[bit])[limb].to_bits());
            // A matrix times these columns is its transpose.
            multiply(permute_i8_m512i(BY_BYTE.into(), weights.into()), unit_columns)
        });
        *self = Self { matrices, shift: Ext::default() };
    }

    pub fn shift(&mut self, word: Ext) {
        self.shift += word;
    }
}

/// For each quarter and limb, word w has byte w of its eight tracks' sums.
#[derive(Clone, Copy, Default)]
pub struct Sums([[m512i; LIMBS]; QUARTERS]);

impl Sums {
    #[inline(always)]
    pub fn add<const N: usize>(&mut self, tables: &[Table; N], bits: [Bits; N]) {
        for (table, bits) in tables.iter().zip(bits) {
            for (sums, quarter) in self.0.iter_mut().zip(bits.words()) {
                for (sum, &matrices) in sums.iter_mut().zip(&table.matrices) {
                    *sum ^= multiply(matrices, splat(quarter));
                }
            }
        }
    }

    #[inline(always)]
    pub fn of<const N: usize>(tables: &[Table; N], bits: [Bits; N]) -> Self {
        let spread = |limb: F| permute_i8_m512i(SPREAD.into(), splat(limb.to_bits()));
        let mut sums = Self([limbs(tables[0].shift).map(spread); QUARTERS]);
        sums.add(tables, bits);
        sums
    }

    #[inline(always)]
    pub fn write(&self, tracks: &mut Tracks) {
        for (limb, tracks) in tracks.0.iter_mut().enumerate() {
            for (at, eight) in tracks.as_chunks_mut().0.iter_mut().enumerate() {
                let (first, second) = (self.0[at / 2][limb], self.0[at / 2 + 2][limb]);
                let shuffle = m512i::from(BY_TRACK[at % 2]);
                // SAFETY: this file is compiled only for AVX-512 with VBMI.
                let words = unsafe { _mm512_permutex2var_epi8(first.0, shuffle.0, second.0) };
                *eight = <[u64; 8]>::from(m512i(words)).map(F::new);
            }
        }
    }

    #[inline(always)]
    pub(super) fn of_two(tables: &[Table; 2], bits: [Bits; 2], sums: &mut Tracks) {
        Self::of(tables, bits).write(sums);
    }
}

/// Each word of `matrices`, times each byte of that word of `columns`.
#[inline(always)]
fn multiply(matrices: m512i, columns: m512i) -> m512i {
    // SAFETY: this file is compiled only for AVX-512 with GFNI.
    m512i(unsafe { _mm512_gf2p8affine_epi64_epi8::<0>(columns.0, matrices.0) })
}

#[inline(always)]
fn splat(word: u64) -> m512i {
    set_splat_i64_m512i(word.cast_signed())
}
