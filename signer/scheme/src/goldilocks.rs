//! The `goldilocks` suite in field elements, shared by the workspace's crates. Not a stable API.

#![allow(missing_docs, reason = "internal to the workspace")]

#[allow(clippy::duplicate_mod, reason = "compiled once for each field")]
#[path = "construction/mod.rs"]
mod construction;

use std::sync::LazyLock;

use p3_field::PrimeField64;
use p3_goldilocks::default_goldilocks_poseidon2_16 as permutation;

pub use self::construction::*;
use crate::Suite;

pub type F = p3_goldilocks::Goldilocks;
/// The integer that an element is written as.
pub type Word = u64;
type DoubleWord = u128;

pub const P: Word = F::ORDER_U64;
pub const MODULUS: u64 = P;

pub const DIGEST_LEN: usize = 4;
pub const PAR_LEN: usize = 3;
pub const RHO_LEN: usize = 4;
pub const TWEAK_LEN: usize = 1;
pub const MESSAGE_LEN: usize = 5;
/// One width serves every hash, since a proof has one kind of row.
pub const NARROW: usize = 16;
pub const WIDE: usize = NARROW;

#[inline(always)]
pub fn word(element: F) -> Word {
    element.as_canonical_u64()
}

impl Hasher {
    /// The field has one suite.
    pub fn of(_: Suite) -> &'static Self {
        static HASHER: LazyLock<Hasher> =
            LazyLock::new(|| Hasher::new(permutation(), permutation()));
        &HASHER
    }
}

/// The permutation's constants, from which the AIR builds its own rounds.
pub mod constants {
    pub use p3_goldilocks::{
        GOLDILOCKS_POSEIDON2_RC_16_EXTERNAL_FINAL as CLOSING,
        GOLDILOCKS_POSEIDON2_RC_16_EXTERNAL_INITIAL as OPENING,
        GOLDILOCKS_POSEIDON2_RC_16_INTERNAL as PARTIAL, MATRIX_DIAG_16_GOLDILOCKS as DIAGONAL,
    };
}

/// Every compression under a key starts with the parameter and the tweak, which so keep them apart.
pub mod layout {
    use super::{F, MESSAGE_LEN, NARROW, PAR_LEN, TWEAK_LEN, WIDE, concat};

    pub const CAPACITY: usize = 8;
    pub const RHO_AT: usize = PAR_LEN + TWEAK_LEN + MESSAGE_LEN;
    /// What one more BPQS block adds to a tweak.
    pub const BLOCK_STRIDE: u64 = 1 << 32;
    /// A BPQS signature's whole slot is an input of its own.
    pub const SLOT_BITS_IN_TWEAK: u32 = 0;

    pub fn message(par: &[F], tweak: &[F], message: &[F], rho: &[F], suffix: F) -> [F; WIDE] {
        concat(&[par, tweak, message, rho, &[suffix]])
    }

    #[inline(always)]
    pub fn chain<R: Clone + Default>(par: &[R], tweak: &[R], before: &[R]) -> [R; NARROW] {
        concat(&[par, tweak, before])
    }
}

mod digits {
    use super::encoding::{Digits, TARGET_SUM};
    use super::{F, word};

    /// Elements of the message hash that digits come from.
    pub const HASH_LEN: usize = 3;
    /// The low three bits of each nibble, but for the hash's first nibble and its last.
    const DIGIT_BITS: [u64; HASH_LEN] =
        [0x7777_7777_7777_7770, 0x7777_7777_7777_7777, 0x0777_7777_7777_7777];

    /// The digits of a message hash, whatever their sum, or `None` if an element's top nibble is
    /// 15. Below that, eight bytes cannot spell an element plus p.
    pub fn digits(hash: &[F; HASH_LEN]) -> Option<Digits> {
        let values = hash.map(word);
        let digit = |nibble: usize| (values[nibble / 16] >> (4 * (nibble % 16)) & 7) as u8;
        values.iter().all(|value| value >> 60 != 15).then(|| std::array::from_fn(|i| digit(i + 1)))
    }

    /// The digit sum by counting bits: most attempts fail, and need no more than this.
    #[inline]
    pub fn has_target_sum(hash: &[F; HASH_LEN]) -> bool {
        let sum = |(&element, mask): (&F, u64)| {
            let ones =
                |bit: u32| (word(element) & mask & (0x1111_1111_1111_1111 << bit)).count_ones();
            ones(0) + 2 * ones(1) + 4 * ones(2)
        };
        hash.iter().zip(DIGIT_BITS).map(sum).sum::<u32>() as usize == TARGET_SUM
    }
}
