//! The KoalaBear suites in field elements, shared by the workspace's crates. Not a stable API.

#![allow(missing_docs, reason = "internal to the workspace")]

#[allow(clippy::duplicate_mod, reason = "compiled once for each field")]
#[path = "construction/mod.rs"]
mod construction;

use std::sync::LazyLock;

use p3_field::PrimeField32;
use p3_koala_bear as kb;

pub use self::construction::*;
use crate::Suite;

pub type F = kb::KoalaBear;
/// The integer that an element is written as.
pub type Word = u32;
type DoubleWord = u64;

pub const P: Word = F::ORDER_U32;
pub const MODULUS: u64 = P as u64;

pub const DIGEST_LEN: usize = 8;
pub const PAR_LEN: usize = 5;
pub const RHO_LEN: usize = 7;
pub const TWEAK_LEN: usize = 2;
pub const MESSAGE_LEN: usize = 9;
pub const NARROW: usize = 16;
pub const WIDE: usize = 24;

#[inline(always)]
pub fn word(element: F) -> Word {
    element.as_canonical_u32()
}

impl Hasher {
    /// # Panics
    /// If the suite is of another field.
    pub fn of(suite: Suite) -> &'static Self {
        static POSEIDON2: LazyLock<Hasher> = LazyLock::new(|| {
            Hasher::new(kb::default_koalabear_poseidon2_16(), kb::default_koalabear_poseidon2_24())
        });
        static LEAN: LazyLock<Hasher> = LazyLock::new(|| {
            Hasher::new(kb::default_koalabear_poseidon1_16(), kb::default_koalabear_poseidon1_24())
        });
        match suite {
            Suite::Poseidon2 => &POSEIDON2,
            Suite::Lean => &LEAN,
            Suite::Goldilocks => unreachable!("the caller picked the field by the suite"),
        }
    }
}

/// An address's tweaks in KoalaBear.
impl bpqs::Address {
    pub fn tweak(self, domain: bpqs::Domain) -> Tweak {
        bpqs::tweak(self, domain)
    }

    pub fn message_context(self, slot: u32) -> wots::Context {
        bpqs::message_context(self, slot)
    }

    pub fn certificate_context(self) -> wots::Context {
        bpqs::certificate_context(self)
    }
}

/// Where each hash takes its inputs, as the lean chain has it.
pub mod layout {
    use super::{F, MESSAGE_LEN, MODULUS, NARROW, PAR_LEN, TWEAK_LEN, WIDE, concat};

    pub const CAPACITY: usize = 9;
    pub const RHO_AT: usize = MESSAGE_LEN + PAR_LEN + TWEAK_LEN;
    /// What one more BPQS block adds to a tweak.
    pub const BLOCK_STRIDE: u64 = MODULUS << 8;
    /// The rest of a BPQS signature's slot is the message hash's last input.
    pub const SLOT_BITS_IN_TWEAK: u32 = 8;

    pub fn message(par: &[F], tweak: &[F], message: &[F], rho: &[F], suffix: F) -> [F; WIDE] {
        concat(&[message, par, tweak, rho, &[suffix]])
    }

    #[inline(always)]
    pub fn chain<R: Clone + Default>(par: &[R], tweak: &[R], before: &[R]) -> [R; NARROW] {
        concat(&[before, par, tweak])
    }
}

mod digits {
    use super::encoding::{CHAINS, Digits, TARGET_SUM};
    use super::{F, P, word};

    /// Elements of the message hash that digits come from.
    pub const HASH_LEN: usize = 6;
    pub const DIGITS_PER_ELEMENT: usize = 8;
    /// p − 1 is this times 8^8.
    pub const DIVISOR: u32 = 127;

    /// The digits of a message hash, whatever their sum, or `None` on the abort value.
    pub fn digits(hash: &[F; HASH_LEN]) -> Option<Digits> {
        let values = hash.map(word);
        (!values.contains(&(P - 1))).then(|| {
            let quotients = values.map(|value| value / DIVISOR);
            std::array::from_fn(|i| {
                (quotients[i / DIGITS_PER_ELEMENT] >> (3 * (i % DIGITS_PER_ELEMENT)) & 7) as u8
            })
        })
    }

    /// The digit sum by counting bits: most attempts fail, and need no more than this.
    #[inline]
    pub fn has_target_sum(hash: &[F; HASH_LEN]) -> bool {
        let sum = |(at, &element): (usize, &F)| {
            let digits = (CHAINS - at * DIGITS_PER_ELEMENT).min(DIGITS_PER_ELEMENT);
            let octal = (word(element) / DIVISOR) & ((1 << (3 * digits)) - 1);
            (0..3).map(|bit| (octal & (0o1111_1111 << bit)).count_ones() << bit).sum::<u32>()
        };
        hash.iter().enumerate().map(sum).sum::<u32>() as usize == TARGET_SUM
    }
}
