//! Signing with no journal, for the workspace's tests. Anyone can compute these keys.

use hq_scheme::koala::encoding::{CHAINS, Digits};
use hq_scheme::koala::wots::{Context, Signature};
use hq_scheme::koala::{Digest, F, MESSAGE_LEN, Par};
use hq_scheme::{Message, PublicKey, Suite};

use crate::koala::wots::OneTimeKeys;
use crate::seed::Seed;
pub use crate::throw_away::Bpqs;
use crate::throw_away::Xmss;

/// An XMSS key for `slot` alone, and its signature. The key does not depend on `message`.
pub fn xmss(suite: Suite, seed: u64, slot: u32, message: &Message) -> (PublicKey, Vec<u8>) {
    let key = Xmss::new(suite, &Seed::throw_away(seed), slot..=slot);
    (key.public_key(), key.sign(slot, message))
}

/// A KoalaBear one-time key for every [`Context`], all under one parameter.
pub struct Wots(OneTimeKeys);

impl Wots {
    pub fn new(suite: Suite, seed: u64) -> Self {
        Self(OneTimeKeys::new(suite, &Seed::throw_away(seed)))
    }

    pub fn par(&self) -> Par {
        self.0.par
    }

    pub fn leaf(&self, context: &Context) -> Digest {
        self.0.leaves(1, |_| *context)[0]
    }

    pub fn sign(&self, context: &Context, message: &[F; MESSAGE_LEN]) -> Signature {
        self.0.sign(context, message)
    }

    /// Each chain's value at its digit, whether or not the digits are a codeword.
    pub fn reveal(&self, context: &Context, digits: &Digits) -> [Digest; CHAINS] {
        self.0.reveal(context, digits)
    }
}
