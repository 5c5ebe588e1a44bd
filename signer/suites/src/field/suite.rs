//! What sets one field's suites apart from another's: the lengths, and where inputs stand.

use p3_field::PrimeField64;

use crate::{Array, Element, Plain, Value};

pub const CHAINS: usize = 46;
/// The position of a chain's public end.
pub const CHAIN_END: usize = 7;
pub const TARGET_SUM: usize = 200;
pub type Digits = [u8; CHAINS];

/// Each type but the first and the last is an array of elements, and so names a length.
pub trait FieldSuite: 'static {
    type F: PrimeField64 + Element;
    type Digest: Array<Self::F> + Value;
    type Par: Array<Self::F> + Value;
    type Rho: Array<Self::F> + Value;
    type Tweak: Array<Self::F> + Plain;
    /// Long enough for 32 bytes.
    type Payload: Array<Self::F> + Plain;
    /// The elements of the message hash that digits come from.
    type MessageHash: Array<Self::F> + Plain;
    /// The state of the permutation for chains.
    type Narrow: Array<Self::F> + Plain;
    /// The state of the permutation for all else.
    type Wide: Array<Self::F> + Plain;
    /// The start of the wide state, which the leaf's sponge does not overwrite.
    type Capacity: Array<Self::F> + Plain;
    /// The sponge's capacity after each block but the last.
    type Capacities: Array<Self::Capacity> + Plain;

    /// What one more BPQS block adds to a tweak.
    const BLOCK_STRIDE: u64;
    /// How many low bits of a BPQS signature's slot are in the tweak. The rest is the suffix.
    const SLOT_BITS_IN_TWEAK: u32;

    /// The order in which the message hash takes these. `rho` and the suffix follow.
    fn message_order<'a, T>(par: &'a [T], tweak: &'a [T], payload: &'a [T]) -> [&'a [T]; 3];

    /// The order in which a chain's hash takes these.
    fn chain_order<'a, T>(par: &'a [T], tweak: &'a [T], before: &'a [T]) -> [&'a [T]; 3];

    /// The digits of a message hash, whatever their sum, or `None` if it is one of those left out.
    fn digits(hash: &Self::MessageHash) -> Option<Digits>;

    /// Whether the digits add up to [`TARGET_SUM`], found without taking them apart.
    fn has_target_sum(hash: &Self::MessageHash) -> bool;
}
