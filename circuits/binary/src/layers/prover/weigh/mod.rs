//! Weighted sums of bits, which are most of the prover's work.
//!
//! A vector of [`Bits`] is 32 bytes, each a *track* with a sum of its own. A [`Table`] has the
//! weights of a byte's eight bits, and all tracks look their halves up in it at once.

#[cfg(target_feature = "avx2")]
mod avx2;
#[cfg(any(test, not(target_feature = "avx2")))]
mod portable;
#[cfg(test)]
mod tests;

use std::array::from_fn;

use p3_binary_field::PackedGf2x256;
use p3_field::{PackedFieldExtension, PackedValue};

#[cfg(target_feature = "avx2")]
pub use self::avx2::{Sums, Table};
#[cfg(not(target_feature = "avx2"))]
pub use self::portable::{Sums, Table};
use crate::field::{Ext, F, Packed, PackedExt};

cfg_select! {
    any(
        all(target_feature = "vpclmulqdq", target_feature = "avx2", target_arch = "x86_64"),
        all(target_feature = "aes", target_arch = "aarch64"),
    ) => { pub use p3_binary_field::PackedPoly192Unreduced as Unreduced; }
    _ => { pub use p3_binary_field::Poly192Unreduced as Unreduced; }
}

pub type Bits = PackedGf2x256;

pub const LOG_TRACKS: usize = 5;
pub const TRACKS: usize = 1 << LOG_TRACKS;
pub const VECTORS: usize = TRACKS / Packed::WIDTH;

/// A word for each track.
pub type Tracks = [PackedExt; VECTORS];

/// The track of a byte of [`Bits`]. In this order, AVX2 moves nothing between a vector's halves.
pub const fn track_of(byte: usize) -> usize {
    byte % 2 + byte / 16 * 2 + byte % 16 / 2 * 4
}

pub fn dot_tracks(left: &Tracks, right: &Tracks) -> Ext {
    let products = left.iter().zip(right).map(|(left, &right)| left.mul_unreduced(right));
    let sum = products.fold(Unreduced::default(), |sum, product| sum + product).reduce();
    sum_lanes(sum)
}

#[inline(always)]
pub fn sum_lanes(vector: PackedExt) -> Ext {
    (0..Packed::WIDTH).map(|lane| word_at(&[vector], lane)).sum()
}

#[inline(always)]
pub fn word_at(vectors: &[PackedExt], at: usize) -> Ext {
    PackedFieldExtension::<F, Ext>::extract(&vectors[at / Packed::WIDTH], at % Packed::WIDTH)
}

#[inline(always)]
pub fn tracks(word: impl Fn(usize) -> Ext) -> Tracks {
    from_fn(|vector| {
        PackedFieldExtension::<F, Ext>::from_ext_fn(|lane| word(vector * Packed::WIDTH + lane))
    })
}

impl Sums {
    /// Adds `bits(i)` by table i, for an even number of tables.
    #[inline(always)]
    pub fn add_all(&mut self, tables: &[Table], bits: impl Fn(usize) -> Bits) {
        let (fours, rest) = tables.as_chunks::<4>();
        for (at, tables) in fours.iter().enumerate() {
            self.add(tables, from_fn(|i| bits(4 * at + i)));
        }
        if let Some(tables) = rest.first_chunk::<2>() {
            self.add(tables, from_fn(|i| bits(4 * fours.len() + i)));
        }
    }

    /// The sums of [`Self::add_all`] alone.
    #[inline(always)]
    pub fn weigh(tables: &[Table], bits: impl Fn(usize) -> Bits, sums: &mut Tracks) {
        if let Ok(tables) = <&[Table; 2]>::try_from(tables) {
            Self::of_two(tables, [bits(0), bits(1)], sums);
        } else {
            let mut all = Self::default();
            all.add_all(tables, bits);
            *sums = all.tracks();
        }
    }
}
