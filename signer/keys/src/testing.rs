//! Signing with no journal, for the workspace's tests and simulations. Anyone can compute these keys.

use hq_scheme::{Message, PublicKey, Suite};
use hq_suites::KoalaSuite;
use hq_suites::koala::wots::{Context, Signature};
use hq_suites::koala::{Digest, F, Hasher, MESSAGE_LEN, Par};

use crate::construction::wots::{OneTimeKeys, SuiteHash};
pub use crate::sample::SampleKey;
use crate::seed::Seed;
pub use crate::throw_away::{Bpqs, Xmss};

/// An XMSS key for `slot` alone, and its signature. The key does not depend on `message`.
pub fn xmss(suite: Suite, seed: u64, slot: u32, message: &Message) -> (PublicKey, Vec<u8>) {
    let key = Xmss::from_seed(suite, &Seed::throw_away(seed), slot..=slot);
    (key.public_key(), key.sign(slot, message))
}

/// A KoalaBear one-time key for every [`Context`], all under one parameter.
pub struct Wots(OneTimeKeys<Hasher>);

impl Wots {
    pub fn new(suite: KoalaSuite, seed: u64) -> Self {
        let suite = SuiteHash { hash: suite.hasher(), code: Suite::from(suite).code() };
        Self(OneTimeKeys::new(&suite, &Seed::throw_away(seed)))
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
}
