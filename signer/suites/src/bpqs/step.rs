//! A BPQS signature as the steps from its one-time key up to the public key.

use derive_where::derive_where;

use crate::address::Address;
use crate::{Key, TweakableHash, wots, xmss};

/// Each step yields `N(at)`. A signature is one of the first three, then any of the others.
#[derive_where(Clone, Debug, PartialEq, Eq)]
pub enum Step<H: TweakableHash> {
    /// The one-time key at `at` signed, and its leaf is hashed with `next`, the node after it.
    Join { at: Address, wots: Box<wots::Signature<H>>, next: H::Digest },
    /// The one-time key at `at` signed, and its leaf is the node.
    Last { at: Address, wots: Box<wots::Signature<H>> },
    /// The XMSS key hashed into the node at `at` signed, as it would on its own.
    Xmss { at: Address, key: Key<H>, signature: Box<xmss::Signature<H>> },
    /// From the node one position further on, hashed with the `leaf` at `at`.
    Climb { at: Address, leaf: H::Digest },
    /// From position 0 of the next block, which the fallback key at `at` certified.
    Certify { at: Address, wots: Box<wots::Signature<H>> },
    /// From the top of `side` (1 is the left) to the key, with the tweak of the zero address.
    Pair { side: u8, other: H::Digest },
}
