//! The tweaks that follow from a BPQS address.
//!
//! A block's stride is a multiple of 256 above all that a position and a chain add, so the low byte
//! of a tweak's integer is its tag. In KoalaBear it is 256 p, so no tweak carries between limbs.

use p3_field::PrimeCharacteristicRing;

use super::super::layout::{BLOCK_STRIDE, SLOT_BITS_IN_TWEAK};
use super::super::tweak::from_integer;
use super::super::{F, Tweak, wots};
use super::{Address, Domain, POSITION_STRIDE};

pub fn tweak(at: Address, domain: Domain) -> Tweak {
    from_integer(integer(at, domain))
}

/// The one-time key `at` an address, signing a user's message at `slot`.
pub fn message_context(at: Address, slot: u32) -> wots::Context {
    let high = slot >> SLOT_BITS_IN_TWEAK;
    let low = u64::from(slot - (high << SLOT_BITS_IN_TWEAK));
    wots::Context {
        message_tweak: from_integer(integer(at, Domain::MessageHash) + (low << 8)),
        message_suffix: F::from_u32(high),
        chain_base: integer(at, Domain::MessageChain),
        leaf_tweak: tweak(at, Domain::MessageLeaf),
    }
}

/// The fallback key `at` an address, certifying the next block. No slot enters, so it signs one way.
pub fn certificate_context(at: Address) -> wots::Context {
    wots::Context {
        message_tweak: tweak(at, Domain::CertificateHash),
        message_suffix: F::ZERO,
        chain_base: integer(at, Domain::FallbackChain),
        leaf_tweak: tweak(at, Domain::FallbackLeaf),
    }
}

fn integer(at: Address, domain: Domain) -> u64 {
    let in_block = domain as u32 + u32::from(at.side) + u32::from(at.position) * POSITION_STRIDE;
    u64::from(in_block) + u64::from(at.block) * BLOCK_STRIDE
}
