//! Keys that are held whole in memory, and keep no record of what they signed.

#![allow(missing_docs, reason = "internal to the workspace")]

use std::ops::RangeInclusive;
use std::sync::Arc;

use hq_scheme::{Checkpoint, Message, ParseError, PublicKey, Suite};
use hq_suites::bpqs::Address;
use hq_suites::{ForeignKey, HashTask, SigningHash, checkpoint, with_hash};

use crate::construction::bpqs::BpqsSecret;
use crate::construction::stateless::StatelessSecret;
use crate::construction::wots::SuiteHash;
use crate::construction::xmss::{SmallXmss, XmssSecret};
use crate::seed::Seed;
use crate::shape::{Fallback, Mode, Shape};
use crate::throw_away_keccak::{Bottom, SmallKeccak};

/// The code of a hash that no [`Suite`] names.
const NO_SUITE: u8 = u8::MAX;

/// An XMSS key whose slots lie in one bottom tree.
pub struct Xmss(Box<dyn AnyXmss>);

/// A BPQS key, which signs with whichever of its keys is named.
pub struct Bpqs(Box<dyn AnyBpqs>);

impl Xmss {
    /// A key of a hash that need not be a suite's.
    pub fn of_hash(hash: &'static impl SigningHash, seed: u64, slots: RangeInclusive<u32>) -> Self {
        NewXmss { code: NO_SUITE, seed: &Seed::throw_away(seed), slots }.run(hash)
    }

    pub(crate) fn from_seed(suite: Suite, seed: &Seed, slots: RangeInclusive<u32>) -> Self {
        with_hash(suite, NewXmss { code: suite.code(), seed, slots })
    }

    /// A key of the `keccak` suite, with the top tree that `seed` gives.
    pub(crate) fn over(bottom: Arc<Bottom>, seed: &Seed) -> Self {
        Self(Box::new(SmallKeccak::new(bottom, seed)))
    }

    pub fn public_key(&self) -> PublicKey {
        self.0.public_key()
    }

    /// `slot` is one of the key's.
    pub fn sign(&self, slot: u32, message: &Message) -> Vec<u8> {
        self.0.sign(slot, message)
    }
}

impl Bpqs {
    /// `fallback` and `slots`, which lie in one bottom tree, count where the mode uses them.
    ///
    /// # Panics
    /// If the suite has no BPQS keys.
    pub fn new(
        suite: Suite,
        seed: u64,
        (mode, height): (Mode, u8),
        (fallback, slots): (Fallback, RangeInclusive<u32>),
    ) -> Self {
        Self::from_seed(suite, &Seed::throw_away(seed), Shape { mode, height }, fallback, slots)
    }

    /// As [`Self::new`], for a hash that need not be a suite's.
    pub fn of_hash(
        hash: &'static impl SigningHash,
        seed: u64,
        (mode, height): (Mode, u8),
        (fallback, slots): (Fallback, RangeInclusive<u32>),
    ) -> Self {
        let (seed, shape) = (&Seed::throw_away(seed), Shape { mode, height });
        NewBpqs { code: NO_SUITE, seed, shape, fallback, slots }.run(hash)
    }

    pub(crate) fn from_seed(
        suite: Suite,
        seed: &Seed,
        shape: Shape,
        fallback: Fallback,
        slots: RangeInclusive<u32>,
    ) -> Self {
        with_hash(suite, NewBpqs { code: suite.code(), seed, shape, fallback, slots })
    }

    /// The key that its signatures lead to.
    pub fn public_key(&mut self) -> PublicKey {
        self.0.public_key()
    }

    /// Signs with one-time key `index`, or with the other scheme once `index` is past the last.
    ///
    /// # Panics
    /// If `index` is past the last and the mode has no other scheme.
    pub fn sign(&mut self, index: u32, slot: u32, message: &Message) -> Vec<u8> {
        self.sign_below(None, index, slot, message)
    }

    /// As [`Self::sign`], shortened to `known`.
    pub fn sign_below(
        &mut self,
        known: Option<&Checkpoint>,
        index: u32,
        slot: u32,
        message: &Message,
    ) -> Vec<u8> {
        self.0.sign(known.map(checkpoint::address), index, slot, message)
    }
}

trait AnyXmss: Send + Sync {
    fn public_key(&self) -> PublicKey;
    fn sign(&self, slot: u32, message: &Message) -> Vec<u8>;
}

struct NewXmss<'a> {
    code: u8,
    seed: &'a Seed,
    slots: RangeInclusive<u32>,
}

impl HashTask for NewXmss<'_> {
    type Output = Xmss;

    fn run<H: SigningHash>(self, hash: &'static H) -> Xmss {
        let secret = XmssSecret::new(&SuiteHash { hash, code: self.code }, self.seed, self.slots);
        Xmss(Box::new(SmallXmss::new(secret)))
    }

    fn run_keccak(self) -> Xmss {
        Xmss::over(Arc::new(Bottom::new(self.seed, self.slots)), self.seed)
    }
}

impl<H: SigningHash> AnyXmss for SmallXmss<H> {
    fn public_key(&self) -> PublicKey {
        Self::public_key(self).into()
    }

    fn sign(&self, slot: u32, message: &Message) -> Vec<u8> {
        Self::sign(self, slot, message).encode()
    }
}

impl AnyXmss for SmallKeccak {
    fn public_key(&self) -> PublicKey {
        Self::public_key(self)
    }

    fn sign(&self, slot: u32, message: &Message) -> Vec<u8> {
        Self::sign(self, slot, message)
    }
}

trait AnyBpqs: Send + Sync {
    fn public_key(&mut self) -> PublicKey;
    fn sign(&mut self, known: Option<Address>, index: u32, slot: u32, message: &Message)
    -> Vec<u8>;
}

struct NewBpqs<'a> {
    code: u8,
    seed: &'a Seed,
    shape: Shape,
    fallback: Fallback,
    slots: RangeInclusive<u32>,
}

/// A BPQS key with the other scheme's key, if its mode has one.
struct WholeBpqs<H: SigningHash> {
    secret: BpqsSecret<H>,
    shape: Shape,
    inner: Option<Inner<H>>,
}

enum Inner<H: SigningHash> {
    Xmss(Box<SmallXmss<H>>),
    SlhDsa(StatelessSecret),
}

impl HashTask for NewBpqs<'_> {
    type Output = Bpqs;

    fn run<H: SigningHash>(self, hash: &'static H) -> Bpqs {
        let Self { code, seed, shape, fallback, slots } = self;
        let suite = &SuiteHash { hash, code };
        let mut secret = BpqsSecret::new(suite, seed, shape);
        let inner = shape.mode.has_fallback().then(|| match fallback {
            Fallback::Xmss => {
                let key = SmallXmss::new(XmssSecret::new(suite, seed, slots));
                secret.set_foreign(ForeignKey::Xmss(key.public_key()));
                Inner::Xmss(Box::new(key))
            }
            Fallback::SlhDsa => {
                let key = StatelessSecret::new(seed);
                secret.set_foreign(ForeignKey::SlhDsa(key.public_key()));
                Inner::SlhDsa(key)
            }
        });
        Bpqs(Box::new(WholeBpqs { secret, shape, inner }))
    }

    fn run_keccak(self) -> Bpqs {
        panic!("{}", ParseError::NoBpqs)
    }
}

impl<H: SigningHash> AnyBpqs for WholeBpqs<H> {
    fn public_key(&mut self) -> PublicKey {
        self.secret.public_key().into()
    }

    fn sign(
        &mut self,
        known: Option<Address>,
        index: u32,
        slot: u32,
        message: &Message,
    ) -> Vec<u8> {
        if index < self.shape.capacity() {
            return self.secret.sign(index, slot, message, known).encode();
        }
        let signature = match self.inner.as_ref().expect("the key is spent") {
            Inner::Xmss(key) => {
                self.secret.wrap_xmss(key.public_key(), key.sign(slot, message), known)
            }
            Inner::SlhDsa(key) => {
                let (at, outer) = (self.shape.foreign_address(), self.secret.public_key());
                self.secret.wrap_slh_dsa(key.sign(at, &outer, slot, message), known)
            }
        };
        signature.encode()
    }
}
