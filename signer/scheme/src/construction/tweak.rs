//! XMSS tweaks: an integer that names one hash of a key, in base-p limbs.
//!
//! The integer's low byte is a tag. XMSS takes 0, 1 and 2; BPQS takes the others.

use p3_field::PrimeCharacteristicRing;

use super::{F, MODULUS, Tweak};

/// What one more position on a chain adds to its tweak.
pub const POSITION_STRIDE: u32 = 1 << 8;
/// What one more chain adds to its tweak.
pub const CHAIN_STRIDE: u32 = 1 << 16;

pub fn from_integer(value: u64) -> Tweak {
    let limbs = [value % MODULUS, value / MODULUS];
    std::array::from_fn(|at| F::from_u64(limbs[at]))
}

/// The integer of position 0 on chain 0 of the one-time key for `slot`.
pub const fn chain_base(slot: u32) -> u64 {
    (slot as u64) << 24
}

/// The tweak of the hash that produces `position` on `chain`.
pub fn chain(base: u64, chain: usize, position: usize) -> Tweak {
    let offset = chain as u32 * CHAIN_STRIDE + position as u32 * POSITION_STRIDE;
    from_integer(base + u64::from(offset))
}

pub fn tree(level: usize, index: u32) -> Tweak {
    from_integer((level as u64) << 40 | u64::from(index) << 8 | 1)
}

pub fn message(slot: u32) -> Tweak {
    from_integer(u64::from(slot) << 8 | 2)
}
