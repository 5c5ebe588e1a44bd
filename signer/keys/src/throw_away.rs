//! Keys of any suite that are held whole in memory, and keep no record of what they signed.

use std::ops::RangeInclusive;

use hq_scheme::{Checkpoint, Message, PublicKey, Suite};

use crate::per_field::{PerField, each, per_field};
use crate::seed::Seed;
use crate::shape::{Fallback, Mode, Shape};
use crate::{goldilocks, koala};

/// An XMSS key whose slots lie in one bottom tree.
pub(crate) struct Xmss(PerField<koala::xmss::SmallXmss, goldilocks::xmss::SmallXmss>);

impl Xmss {
    pub(crate) fn new(suite: Suite, seed: &Seed, slots: RangeInclusive<u32>) -> Self {
        Self(per_field!(suite, keys => {
            keys::xmss::SmallXmss::new(keys::xmss::XmssSecret::new(suite, seed, slots))
        }))
    }

    pub(crate) fn public_key(&self) -> PublicKey {
        each!(&self.0, key => key.public_key().into())
    }

    pub(crate) fn sign(&self, slot: u32, message: &Message) -> Vec<u8> {
        each!(&self.0, key => key.sign(slot, message).encode())
    }
}

/// A BPQS key, which signs with whichever of its keys is named.
pub struct Bpqs(PerField<koala::throw_away::Bpqs, goldilocks::throw_away::Bpqs>);

impl Bpqs {
    /// `fallback` and `slots`, which lie in one bottom tree, count where the mode uses them.
    pub fn new(
        suite: Suite,
        seed: u64,
        (mode, height): (Mode, u8),
        (fallback, slots): (Fallback, RangeInclusive<u32>),
    ) -> Self {
        Self::from_seed(suite, &Seed::throw_away(seed), Shape { mode, height }, fallback, slots)
    }

    pub(crate) fn from_seed(
        suite: Suite,
        seed: &Seed,
        shape: Shape,
        fallback: Fallback,
        slots: RangeInclusive<u32>,
    ) -> Self {
        Self(per_field!(suite, keys => {
            keys::throw_away::Bpqs::new(suite, seed, shape, fallback, slots)
        }))
    }

    /// The key that its signatures lead to.
    pub fn public_key(&mut self) -> PublicKey {
        each!(&mut self.0, key => key.public_key())
    }

    /// Signs with one-time key `index`, or with the other scheme once `index` is past the last.
    ///
    /// # Panics
    /// If `index` is past the last and the mode has no other scheme.
    pub fn sign(&mut self, index: u32, slot: u32, message: &Message) -> Vec<u8> {
        self.sign_below(None, index, slot, message)
    }

    /// As [`Self::sign`], shortened to `checkpoint`.
    pub fn sign_below(
        &mut self,
        checkpoint: Option<&Checkpoint>,
        index: u32,
        slot: u32,
        message: &Message,
    ) -> Vec<u8> {
        each!(&mut self.0, key => key.sign_below(checkpoint, index, slot, message))
    }
}
