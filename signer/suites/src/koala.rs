//! The suites over KoalaBear, laid out as the lean chain had it: `poseidon2` and `lean`.
//!
//! The modules at the end name the generic types and functions for this field, in plain arrays.

use std::sync::LazyLock;

use p3_field::integers::QuotientMap;
use p3_field::{Field, PrimeCharacteristicRing, PrimeField32};
use p3_koala_bear as kb;

use self::encoding::{DIGITS_PER_ELEMENT, DIVISOR, HASH_LEN};
pub use crate::array::concat;
use crate::field::{self, CHAINS, Digits, FieldSuite, TARGET_SUM};
pub use crate::wots::BATCH;
use crate::{Element, Suite, Value};

pub type F = kb::KoalaBear;
/// As many field elements as the compiled vector instructions hold.
pub type Packed = <F as Field>::Packing;
pub type Hasher = field::Hasher<KoalaSuite>;
pub type Digest = [F; DIGEST_LEN];
pub type Par = [F; PAR_LEN];
pub type Rho = [F; RHO_LEN];
pub type Tweak = [F; TWEAK_LEN];
pub type Key = crate::Key<Hasher>;

pub const P: u32 = F::ORDER_U32;
pub const DIGEST_LEN: usize = 8;
pub const PAR_LEN: usize = 5;
pub const RHO_LEN: usize = 7;
pub const TWEAK_LEN: usize = 2;
pub const MESSAGE_LEN: usize = 9;
pub const NARROW: usize = 16;
pub const WIDE: usize = 24;
pub const DIGEST_BYTES: usize = Digest::BYTES;

/// The suites of this field, which differ in their permutations alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::VariantArray)]
pub enum KoalaSuite {
    Poseidon2,
    Lean,
}

impl KoalaSuite {
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    pub fn hasher(self) -> &'static Hasher {
        static POSEIDON2: LazyLock<Hasher> = LazyLock::new(|| {
            Hasher::new(kb::default_koalabear_poseidon2_16(), kb::default_koalabear_poseidon2_24())
        });
        static LEAN: LazyLock<Hasher> = LazyLock::new(|| {
            Hasher::new(kb::default_koalabear_poseidon1_16(), kb::default_koalabear_poseidon1_24())
        });
        match self {
            Self::Poseidon2 => &POSEIDON2,
            Self::Lean => &LEAN,
        }
    }
}

impl From<KoalaSuite> for Suite {
    fn from(suite: KoalaSuite) -> Self {
        match suite {
            KoalaSuite::Poseidon2 => Self::Poseidon2,
            KoalaSuite::Lean => Self::Lean,
        }
    }
}

impl FieldSuite for KoalaSuite {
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

    const BLOCK_STRIDE: u64 = (P as u64) << 8;
    const SLOT_BITS_IN_TWEAK: u32 = 8;

    fn message_order<'a, T>(par: &'a [T], tweak: &'a [T], payload: &'a [T]) -> [&'a [T]; 3] {
        [payload, par, tweak]
    }

    fn chain_order<'a, T>(par: &'a [T], tweak: &'a [T], before: &'a [T]) -> [&'a [T]; 3] {
        [before, par, tweak]
    }

    /// `None` on the abort value, p − 1.
    fn digits(hash: &[F; HASH_LEN]) -> Option<Digits> {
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
    fn has_target_sum(hash: &[F; HASH_LEN]) -> bool {
        let sum = |(at, &element): (usize, &F)| {
            let digits = (CHAINS - at * DIGITS_PER_ELEMENT).min(DIGITS_PER_ELEMENT);
            let octal = (word(element) / DIVISOR) & ((1 << (3 * digits)) - 1);
            (0..3).map(|bit| (octal & (0o1111_1111 << bit)).count_ones() << bit).sum::<u32>()
        };
        hash.iter().enumerate().map(sum).sum::<u32>() as usize == TARGET_SUM
    }
}

impl Element for F {
    const BYTES: usize = size_of::<u32>();
    const UNIFORM_BYTES: usize = field::bytes::UNIFORM_BYTES;

    #[inline]
    fn decode(encoded: &[u8]) -> Option<Self> {
        Self::from_canonical_checked(u32::from_le_bytes(encoded.try_into().ok()?))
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
pub fn word(element: F) -> u32 {
    element.as_canonical_u32()
}

/// What [`Hasher::node`] compresses.
pub fn compress_input<R: PrimeCharacteristicRing>(
    par: &[R],
    tweak: &[R],
    left: &[R],
    right: &[R],
) -> [R; WIDE] {
    concat(&[par, tweak, left, right])
}

pub mod bytes {
    use super::{Digest, F, MESSAGE_LEN};
    use crate::Value;
    pub use crate::field::bytes::{decode, decode_each, encode};

    pub fn of_digest(digest: &Digest) -> [u8; Digest::BYTES] {
        super::concat(&[&digest.to_bytes()])
    }

    pub fn limbs_of_bytes(bytes: &[u8; 32]) -> [F; MESSAGE_LEN] {
        crate::field::bytes::limbs_of_bytes::<F, _>(bytes)
    }
}

pub mod encoding {
    use super::{F, Hasher, KoalaSuite};
    use crate::field::FieldSuite;
    pub use crate::field::{CHAIN_END, CHAINS, Digits, TARGET_SUM};

    pub const HASH_LEN: usize = 6;
    pub const DIGITS_PER_ELEMENT: usize = 8;
    /// p − 1 is this times 8^8.
    pub const DIVISOR: u32 = 127;
    pub const STEPS: usize = crate::wots::steps::<Hasher>();

    pub fn digits(hash: &[F; HASH_LEN]) -> Option<Digits> {
        KoalaSuite::digits(hash)
    }

    pub fn codeword(hash: &[F; HASH_LEN]) -> Option<Digits> {
        crate::wots::codeword::<Hasher>(hash)
    }
}

pub mod tweak {
    use super::{KoalaSuite, Tweak};
    use crate::field::tweak;
    pub use crate::field::tweak::{CHAIN_STRIDE, POSITION_STRIDE, chain_base};

    pub fn from_integer(value: u64) -> Tweak {
        tweak::from_integer::<KoalaSuite>(value)
    }

    pub fn chain(base: u64, chain: usize, position: usize) -> Tweak {
        tweak::chain::<KoalaSuite>(base, chain, position)
    }

    pub fn tree(level: usize, index: u32) -> Tweak {
        tweak::tree::<KoalaSuite>(level, index)
    }
}

pub mod wots {
    use super::{CHAINS, DIGEST_LEN, Hasher, KoalaSuite, PAR_LEN, TWEAK_LEN};
    use crate::field::inputs::leaf_element;
    pub use crate::wots::walk;

    pub type Context = crate::field::tweak::Context<KoalaSuite>;
    pub type Signature = crate::wots::Signature<Hasher>;
    pub type OneTimeCheck<'a> = crate::wots::OneTimeCheck<'a, Hasher>;
    pub type Walk = crate::wots::Walk<Hasher>;

    pub const CAPACITY: usize = 9;
    pub const RATE: usize = Hasher::RATE;
    pub const LEAF_BLOCKS: usize = Hasher::LEAF_BLOCKS;

    /// Block `index` of the leaf sponge's input.
    pub fn leaf_block<R: Clone + Default>(
        par: &[R; PAR_LEN],
        tweak: &[R; TWEAK_LEN],
        ends: &[[R; DIGEST_LEN]; CHAINS],
        index: usize,
    ) -> [R; RATE] {
        std::array::from_fn(|i| leaf_element::<KoalaSuite, R>(par, tweak, ends, index * RATE + i))
    }
}

pub mod xmss {
    use super::{Hasher, Tweak, tweak, wots};
    pub use crate::xmss::{HEIGHT, walk};

    pub type Signature = crate::xmss::Signature<Hasher>;
    pub type XmssCheck<'a> = crate::xmss::XmssCheck<'a, Hasher>;
    pub type Walk = crate::xmss::Walk<Hasher>;

    /// The tweaks of the one-time key for `slot`.
    pub fn context(slot: u32) -> wots::Context {
        wots::Context::new(crate::OneTimeUse::Slot(slot))
    }

    /// The tweak of the node above `level` on the path of `slot`.
    pub fn parent_tweak(slot: u32, level: usize) -> Tweak {
        let (level, index) = crate::xmss::parent_place(slot, level);
        tweak::tree(level, index)
    }
}

pub mod bpqs {
    use super::{Digest, F, Hasher, Key, KoalaSuite, MESSAGE_LEN, Tweak, wots};
    pub use crate::bpqs::{Address, Domain, POSITION_STRIDE, Role, SIDES, XMSS_NAME};
    use crate::error::Unprovable;
    use crate::{OneTimeUse, TweakableHash, field};

    pub type Signature = crate::bpqs::Signature<Hasher>;
    pub type Step = crate::bpqs::Step<Hasher>;

    pub fn steps(encoded: &[u8]) -> Result<Vec<Step>, Unprovable> {
        crate::bpqs::steps(encoded)
    }

    pub fn certificate_message(block_root: &Digest) -> [F; MESSAGE_LEN] {
        Hasher::certificate_payload(block_root)
    }

    pub fn xmss_key_halves(key: &Key) -> (Digest, Digest) {
        field::inputs::xmss_key_halves::<KoalaSuite>(&key.root, &key.par).into()
    }

    /// An address's tweaks in KoalaBear.
    impl Address {
        pub fn tweak(self, domain: Domain) -> Tweak {
            field::tweak::bpqs::<KoalaSuite>(self, domain)
        }

        pub fn message_context(self, slot: u32) -> wots::Context {
            wots::Context::new(OneTimeUse::Message { at: self, slot })
        }

        pub fn certificate_context(self) -> wots::Context {
            wots::Context::new(OneTimeUse::Certificate(self))
        }
    }
}

pub mod roster {
    pub use crate::roster::depth;

    pub type Roster = crate::roster::Roster<super::Digest>;
}
