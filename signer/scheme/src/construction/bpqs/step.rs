//! A BPQS signature as the steps from its one-time key up to the public key.

use p3_field::PrimeCharacteristicRing;

use super::super::{Digest, F, Key, MESSAGE_LEN, concat, wots, xmss};
use super::{Address, XMSS_NAME};

/// Each step yields `N(at)`. A signature is one of the first three, then any of the others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// The one-time key at `at` signed, and its leaf is hashed with `next`, the node after it.
    Join { at: Address, wots: Box<wots::Signature>, next: Digest },
    /// The one-time key at `at` signed, and its leaf is the node.
    Last { at: Address, wots: Box<wots::Signature> },
    /// The XMSS key hashed into the node at `at` signed, as it would on its own.
    Xmss { at: Address, key: Key, signature: Box<xmss::Signature> },
    /// From the node one position further on, hashed with the `leaf` at `at`.
    Climb { at: Address, leaf: Digest },
    /// From position 0 of the next block, which the fallback key at `at` certified.
    Certify { at: Address, wots: Box<wots::Signature> },
    /// From the top of `side` (1 is the left) to the key, with the tweak of the zero address.
    Pair { side: u8, other: Digest },
}

/// What a fallback key signs in place of a user's message.
pub fn certificate_message(block_root: &Digest) -> [F; MESSAGE_LEN] {
    concat(&[block_root])
}

/// An XMSS key as the two digests that its foreign node hashes.
pub fn xmss_key_halves(key: &Key) -> (Digest, Digest) {
    (key.root, concat(&[&key.par, &[F::from_u32(XMSS_NAME)]]))
}
