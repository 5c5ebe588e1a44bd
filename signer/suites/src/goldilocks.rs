//! The `goldilocks` suite: Poseidon2 over the field of that name.
//!
//! The modules at the end name the generic types and functions for this field, in plain arrays.

use std::sync::LazyLock;

use p3_field::PrimeField64;
use p3_field::integers::QuotientMap;
use p3_goldilocks::default_goldilocks_poseidon2_16 as permutation;

use self::encoding::HASH_LEN;
use crate::Element;
pub use crate::array::concat;
use crate::field::{self, Digits, FieldSuite, TARGET_SUM};

pub type F = p3_goldilocks::Goldilocks;
pub type Hasher = field::Hasher<GoldilocksSuite>;
pub type Digest = [F; DIGEST_LEN];
pub type Par = [F; PAR_LEN];
pub type Rho = [F; RHO_LEN];
pub type Tweak = [F; TWEAK_LEN];
pub type Key = crate::Key<Hasher>;

pub const P: u64 = F::ORDER_U64;
pub const DIGEST_LEN: usize = 4;
pub const PAR_LEN: usize = 3;
pub const RHO_LEN: usize = 4;
pub const TWEAK_LEN: usize = 1;
pub const MESSAGE_LEN: usize = 5;
/// One width serves every hash, since a proof has one kind of row.
pub const NARROW: usize = 16;
pub const WIDE: usize = NARROW;

/// The low three bits of each nibble, but for the hash's first nibble and its last.
const DIGIT_BITS: [u64; HASH_LEN] =
    [0x7777_7777_7777_7770, 0x7777_7777_7777_7777, 0x0777_7777_7777_7777];

pub fn hasher() -> &'static Hasher {
    static HASHER: LazyLock<Hasher> = LazyLock::new(|| Hasher::new(permutation(), permutation()));
    &HASHER
}

/// Every compression under a key starts with the parameter and the tweak, which so keep them apart.
pub struct GoldilocksSuite;

impl FieldSuite for GoldilocksSuite {
    type F = F;
    type Digest = Digest;
    type Par = Par;
    type Rho = Rho;
    type Tweak = Tweak;
    type Payload = [F; MESSAGE_LEN];
    type MessageHash = [F; HASH_LEN];
    type Narrow = [F; NARROW];
    type Wide = [F; WIDE];
    type Capacity = [F; wots::CAPACITY];
    type Capacities = [Self::Capacity; wots::LEAF_BLOCKS - 1];

    const BLOCK_STRIDE: u64 = bpqs::BLOCK_STRIDE;
    /// A BPQS signature's whole slot is an input of its own.
    const SLOT_BITS_IN_TWEAK: u32 = 0;

    fn message_order<'a, T>(par: &'a [T], tweak: &'a [T], payload: &'a [T]) -> [&'a [T]; 3] {
        [par, tweak, payload]
    }

    fn chain_order<'a, T>(par: &'a [T], tweak: &'a [T], before: &'a [T]) -> [&'a [T]; 3] {
        [par, tweak, before]
    }

    /// `None` if an element's top nibble is 15. Below that, eight bytes cannot spell an element
    /// plus p.
    fn digits(hash: &[F; HASH_LEN]) -> Option<Digits> {
        let values = hash.map(word);
        let digit = |nibble: usize| (values[nibble / 16] >> (4 * (nibble % 16)) & 7) as u8;
        values.iter().all(|value| value >> 60 != 15).then(|| std::array::from_fn(|i| digit(i + 1)))
    }

    /// The digit sum by counting bits: most attempts fail, and need no more than this.
    #[inline]
    fn has_target_sum(hash: &[F; HASH_LEN]) -> bool {
        let sum = |(&element, mask): (&F, u64)| {
            let ones =
                |bit: u32| (word(element) & mask & (0x1111_1111_1111_1111 << bit)).count_ones();
            ones(0) + 2 * ones(1) + 4 * ones(2)
        };
        hash.iter().zip(DIGIT_BITS).map(sum).sum::<u32>() as usize == TARGET_SUM
    }
}

impl Element for F {
    const BYTES: usize = size_of::<u64>();
    const UNIFORM_BYTES: usize = field::bytes::UNIFORM_BYTES;

    #[inline]
    fn decode(encoded: &[u8]) -> Option<Self> {
        Self::from_canonical_checked(u64::from_le_bytes(encoded.try_into().ok()?))
    }

    #[inline]
    fn encode(self, out: &mut Vec<u8>) {
        out.extend(word(self).to_le_bytes());
    }

    #[inline]
    fn from_uniform(bytes: &[u8]) -> Self {
        Self::from_int(field::bytes::reduce::<F>(bytes))
    }
}

/// The integer that an element is written as.
#[inline(always)]
pub fn word(element: F) -> u64 {
    element.as_canonical_u64()
}

/// The permutation's constants, from which the AIR builds its own rounds.
pub mod constants {
    pub use p3_goldilocks::{
        GOLDILOCKS_POSEIDON2_RC_16_EXTERNAL_FINAL as CLOSING,
        GOLDILOCKS_POSEIDON2_RC_16_EXTERNAL_INITIAL as OPENING,
        GOLDILOCKS_POSEIDON2_RC_16_INTERNAL as PARTIAL, MATRIX_DIAG_16_GOLDILOCKS as DIAGONAL,
    };
}

pub mod layout {
    /// Where the message hash takes `rho`.
    pub const RHO_AT: usize = super::PAR_LEN + super::TWEAK_LEN + super::MESSAGE_LEN;
}

pub mod bytes {
    use super::{Digest, F, MESSAGE_LEN};
    use crate::Value;
    pub use crate::field::bytes::decode;

    pub fn of_digest(digest: &Digest) -> [u8; Digest::BYTES] {
        super::concat(&[&digest.to_bytes()])
    }

    pub fn limbs_of_bytes(bytes: &[u8; 32]) -> [F; MESSAGE_LEN] {
        crate::field::bytes::limbs_of_bytes::<F, _>(bytes)
    }
}

pub mod encoding {
    use super::{F, GoldilocksSuite, Hasher};
    use crate::field::FieldSuite;
    pub use crate::field::{CHAIN_END, CHAINS, Digits, TARGET_SUM};

    pub const HASH_LEN: usize = 3;
    pub const STEPS: usize = crate::wots::steps::<Hasher>();

    pub fn digits(hash: &[F; HASH_LEN]) -> Option<Digits> {
        GoldilocksSuite::digits(hash)
    }

    pub fn codeword(hash: &[F; HASH_LEN]) -> Option<Digits> {
        crate::wots::codeword::<Hasher>(hash)
    }

    pub fn has_target_sum(hash: &[F; HASH_LEN]) -> bool {
        GoldilocksSuite::has_target_sum(hash)
    }
}

pub mod tweak {
    pub use crate::field::tweak::{CHAIN_STRIDE, POSITION_STRIDE, chain_base};
}

pub mod wots {
    pub type Signature = crate::wots::Signature<super::Hasher>;

    pub const CAPACITY: usize = 8;
    pub const LEAF_BLOCKS: usize = super::Hasher::LEAF_BLOCKS;
}

pub mod xmss {
    pub use crate::xmss::HEIGHT;

    pub type Signature = crate::xmss::Signature<super::Hasher>;
}

pub mod bpqs {
    pub use crate::bpqs::{Address, Domain, POSITION_STRIDE, Role, XMSS_NAME};
    use crate::error::Unprovable;

    pub type Signature = crate::bpqs::Signature<super::Hasher>;
    pub type Step = crate::bpqs::Step<super::Hasher>;

    pub const BLOCK_STRIDE: u64 = 1 << 32;

    pub fn steps(encoded: &[u8]) -> Result<Vec<Step>, Unprovable> {
        crate::bpqs::steps(encoded)
    }
}

pub mod roster {
    pub use crate::field::inputs::{LEAF_TAG, NODE_TAG};
    pub use crate::roster::depth;

    pub type Roster = crate::roster::Roster<super::Digest>;
}
