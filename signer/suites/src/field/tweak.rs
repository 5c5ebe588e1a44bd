//! Tweaks: an integer that names one hash of a key, in base-p limbs.
//!
//! The integer's low byte is a tag. XMSS takes 0, 1 and 2; BPQS takes the others. A BPQS block's
//! stride is a multiple of 256 above all that a position and a chain add, so it leaves the tag
//! alone. In KoalaBear it is 256 p, so no BPQS tweak carries between limbs.

use derive_where::derive_where;
use p3_field::{PrimeCharacteristicRing, PrimeField64};

use super::FieldSuite;
use crate::address::{self, Address, Domain};
use crate::{Array, OneTimeUse};

/// What one more position on a chain adds to its tweak.
pub const POSITION_STRIDE: u32 = 1 << 8;
/// What one more chain adds to its tweak.
pub const CHAIN_STRIDE: u32 = 1 << 16;

/// The tweaks that set one one-time key, and one use of it, apart from all others.
#[derive_where(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Context<S: FieldSuite> {
    pub message_tweak: S::Tweak,
    /// The last input of the message hash, which XMSS leaves zero.
    pub message_suffix: S::F,
    /// The tweak integer of position 0 on chain 0.
    pub chain_base: u64,
    pub leaf_tweak: S::Tweak,
}

impl<S: FieldSuite> Context<S> {
    pub fn new(of: OneTimeUse) -> Self {
        match of {
            OneTimeUse::Slot(slot) => Self {
                message_tweak: from_integer::<S>(u64::from(slot) << 8 | 2),
                message_suffix: S::F::ZERO,
                chain_base: chain_base(slot),
                leaf_tweak: tree::<S>(0, slot),
            },
            OneTimeUse::Message { at, slot } => {
                let high = slot >> S::SLOT_BITS_IN_TWEAK;
                let low = u64::from(slot - (high << S::SLOT_BITS_IN_TWEAK));
                let message = bpqs_integer::<S>(at, Domain::MessageHash) + (low << 8);
                Self {
                    message_tweak: from_integer::<S>(message),
                    message_suffix: S::F::from_u32(high),
                    chain_base: bpqs_integer::<S>(at, Domain::MessageChain),
                    leaf_tweak: bpqs::<S>(at, Domain::MessageLeaf),
                }
            }
            OneTimeUse::Certificate(at) => Self {
                message_tweak: bpqs::<S>(at, Domain::CertificateHash),
                message_suffix: S::F::ZERO,
                chain_base: bpqs_integer::<S>(at, Domain::FallbackChain),
                leaf_tweak: bpqs::<S>(at, Domain::FallbackLeaf),
            },
        }
    }

    #[inline]
    pub fn message_input(&self, par: &S::Par, payload: &S::Payload, rho: &S::Rho) -> S::Wide {
        let [first, second, third] =
            S::message_order(par.as_ref(), self.message_tweak.as_ref(), payload.as_ref());
        Array::join(&[first, second, third, rho.as_ref(), &[self.message_suffix]])
    }

    /// What is compressed to get `position` on `chain` from the value before it.
    #[inline]
    pub fn chain_input(
        &self,
        par: &S::Par,
        chain: usize,
        position: usize,
        before: &S::Digest,
    ) -> S::Narrow {
        let tweak = self::chain::<S>(self.chain_base, chain, position);
        Array::join(&S::chain_order(par.as_ref(), tweak.as_ref(), before.as_ref()))
    }
}

#[inline]
pub fn from_integer<S: FieldSuite>(value: u64) -> S::Tweak {
    let limbs = [value % S::F::ORDER_U64, value / S::F::ORDER_U64];
    Array::from_fn(|at| S::F::from_u64(limbs[at]))
}

/// The integer of position 0 on chain 0 of the one-time key for `slot`.
pub const fn chain_base(slot: u32) -> u64 {
    (slot as u64) << 24
}

/// What `position` on `chain` adds to the integer of position 0 on chain 0.
pub const fn chain_offset(chain: usize, position: usize) -> u32 {
    chain as u32 * CHAIN_STRIDE + position as u32 * POSITION_STRIDE
}

/// The tweak of the hash that produces `position` on `chain`.
#[inline]
pub fn chain<S: FieldSuite>(base: u64, chain: usize, position: usize) -> S::Tweak {
    from_integer::<S>(base + u64::from(chain_offset(chain, position)))
}

#[inline]
pub fn tree<S: FieldSuite>(level: usize, index: u32) -> S::Tweak {
    from_integer::<S>((level as u64) << 40 | u64::from(index) << 8 | 1)
}

#[inline]
pub fn bpqs<S: FieldSuite>(at: Address, domain: Domain) -> S::Tweak {
    from_integer::<S>(bpqs_integer::<S>(at, domain))
}

fn bpqs_integer<S: FieldSuite>(at: Address, domain: Domain) -> u64 {
    let position = u32::from(at.position) * address::POSITION_STRIDE;
    u64::from(domain as u32 + u32::from(at.side) + position) + u64::from(at.block) * S::BLOCK_STRIDE
}
