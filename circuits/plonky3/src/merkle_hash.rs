//! The hash of a proof's Merkle trees: the signatures' own Poseidon2, with its input added back.
//!
//! A leaf is a Merkle–Damgård chain with no length padding: the shape fixes every leaf's length and
//! depth.

use std::array::from_fn;

use hq_plonky3_air::merge::PROOF_SUITE;
use hq_suites::field::Permuter;
use hq_suites::koala::{DIGEST_LEN, F, Packed, WIDE};
use p3_field::PackedValue;
use p3_symmetric::{CryptographicHasher, PseudoCompressionFunction};

/// Plonky3's hashing traits, for one element or a vector of them.
#[derive(Clone, Copy, Debug)]
pub struct MerkleHash;

impl MerkleHash {
    /// A leaf's first eight elements start its chain, and each link takes this many more.
    pub const RATE: usize = WIDE - DIGEST_LEN;

    /// One link of a leaf's chain. It takes up to [`Self::RATE`] elements of `input`.
    #[inline]
    pub fn absorb<T: PackedValue<Value = F>>(
        digest: &[T; DIGEST_LEN],
        input: impl Iterator<Item = T>,
    ) -> [T; DIGEST_LEN] {
        let mut block: [T; WIDE] = from_fn(|at| digest.get(at).copied().unwrap_or_else(zero));
        block[DIGEST_LEN..].iter_mut().zip(input).for_each(|(cell, next)| *cell = next);
        compress(&PROOF_SUITE.hasher().wide, &block)
    }
}

impl<T: PackedValue<Value = F>> CryptographicHasher<T, [T; DIGEST_LEN]> for MerkleHash {
    #[inline]
    fn hash_iter<I: IntoIterator<Item = T>>(&self, input: I) -> [T; DIGEST_LEN] {
        let mut input = input.into_iter().peekable();
        let mut digest = from_fn(|_| input.next().unwrap_or_else(zero));
        loop {
            digest = Self::absorb(&digest, &mut input);
            if input.peek().is_none() {
                return digest;
            }
        }
    }
}

impl<T: PackedValue<Value = F>> PseudoCompressionFunction<[T; DIGEST_LEN], 2> for MerkleHash {
    #[inline]
    fn compress(&self, children: [[T; DIGEST_LEN]; 2]) -> [T; DIGEST_LEN] {
        compress(&PROOF_SUITE.hasher().narrow, &from_fn(|at| children.as_flattened()[at]))
    }
}

#[inline(always)]
fn zero<T: PackedValue<Value = F>>() -> T {
    T::from_fn(|_| F::default())
}

/// `T` is [`Packed`] or [`F`]. They are one type in a build without vector instructions, so they
/// cannot have an `impl` each, and the width tells them apart at compile time.
#[inline(always)]
fn compress<T: PackedValue<Value = F>, const W: usize>(
    permuter: &Permuter<F, [F; W]>,
    input: &[T; W],
) -> [T; DIGEST_LEN] {
    const { assert!(T::WIDTH == Packed::WIDTH || T::WIDTH == 1) };
    if T::WIDTH == Packed::WIDTH {
        let vectors = Packed::pack_slice(T::unpack_slice(input));
        let digest: [Packed; DIGEST_LEN] =
            permuter.compress_packed(vectors.as_array().expect("the widths are equal"));
        from_fn(|at| *T::from_slice(digest[at].as_slice()))
    } else {
        let digest: [F; DIGEST_LEN] = permuter.compress(&from_fn(|at| input[at].as_slice()[0]));
        digest.map(|element| T::from_fn(|_| element))
    }
}
