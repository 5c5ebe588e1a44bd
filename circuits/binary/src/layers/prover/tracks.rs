//! The prover works on 32 *tracks* at once, since a vector of bits has so many bytes.

use std::array::from_fn;

use p3_field::{BasedVectorSpace, PackedFieldExtension, PackedValue};

use crate::field::{Ext, F, LIMBS, Packed, PackedExt, limbs};

cfg_select! {
    any(
        all(target_feature = "vpclmulqdq", target_feature = "avx2", target_arch = "x86_64"),
        all(target_feature = "aes", target_arch = "aarch64"),
    ) => { pub use p3_binary_field::PackedPoly192Unreduced as Unreduced; }
    _ => { pub use p3_binary_field::Poly192Unreduced as Unreduced; }
}

pub const LOG_TRACKS: usize = 5;
pub const TRACKS: usize = 1 << LOG_TRACKS;
pub const WIDTH: usize = Packed::WIDTH;
pub const VECTORS: usize = TRACKS / WIDTH;

/// A word for each track, limb by limb.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(64))]
pub struct Tracks(pub [[F; TRACKS]; LIMBS]);

impl Tracks {
    #[inline(always)]
    pub fn from_fn(word: impl Fn(usize) -> Ext) -> Self {
        let mut tracks = Self::default();
        for track in 0..TRACKS {
            tracks.0.iter_mut().zip(limbs(word(track))).for_each(|(to, limb)| to[track] = limb);
        }
        tracks
    }

    #[inline(always)]
    pub fn word(&self, track: usize) -> Ext {
        Ext::new(from_fn(|limb| self.0[limb][track]))
    }

    #[inline(always)]
    pub fn vector(&self, vector: usize) -> PackedExt {
        BasedVectorSpace::<Packed>::from_basis_coefficients_fn(|limb| {
            *Packed::from_slice(&self.0[limb][vector * WIDTH..][..WIDTH])
        })
    }

    /// The sum of each track's product with `other`, which gives vectors.
    #[inline(always)]
    pub fn dot(&self, other: impl Fn(usize) -> PackedExt) -> Ext {
        let products = (0..VECTORS).map(|at| self.vector(at).mul_unreduced(other(at)));
        sum_lanes(products.fold(Unreduced::default(), |sum, product| sum + product).reduce())
    }
}

/// The track of a vector's byte. In this order, AVX2 moves nothing between a vector's halves.
pub const fn track_of(byte: usize) -> usize {
    byte % 2 + byte / 16 * 2 + byte % 16 / 2 * 4
}

#[inline(always)]
pub fn sum_lanes(vector: PackedExt) -> Ext {
    (0..WIDTH).map(|lane| PackedFieldExtension::<F, Ext>::extract(&vector, lane)).sum()
}

#[inline(always)]
pub fn pack(word: impl Fn(usize) -> Ext) -> PackedExt {
    BasedVectorSpace::<Packed>::from_basis_coefficients_fn(|limb| {
        Packed::from_fn(|lane| limbs(word(lane))[limb])
    })
}
