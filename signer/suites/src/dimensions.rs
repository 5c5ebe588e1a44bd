//! A suite's numbers, for code that hashes nothing.

use crate::keccak::Keccak;
use crate::{HashTask, Key, OneTimeHash, SigningHash, Suite, Value, with_hash};

/// No suite has a longer digest: a committee's id takes its root in so many bytes.
pub const MAX_DIGEST_BYTES: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Dimensions {
    pub digest_bytes: usize,
    pub key_bytes: usize,
    pub chains: usize,
    pub chain_end: usize,
    pub target_sum: usize,
}

impl Dimensions {
    pub fn of(suite: Suite) -> Self {
        with_hash(suite, ReadDimensions)
    }

    fn of_hash<H: OneTimeHash>() -> Self {
        const { assert!(H::Digest::BYTES <= MAX_DIGEST_BYTES) };
        Self {
            digest_bytes: H::Digest::BYTES,
            key_bytes: Key::<H>::BYTES,
            chains: H::CHAINS,
            chain_end: H::CHAIN_END,
            target_sum: H::TARGET_SUM,
        }
    }
}

struct ReadDimensions;

impl HashTask for ReadDimensions {
    type Output = Dimensions;

    fn run<H: SigningHash>(self, _: &H) -> Dimensions {
        Dimensions::of_hash::<H>()
    }

    fn run_keccak(self) -> Dimensions {
        Dimensions::of_hash::<Keccak>()
    }
}
