//! A BPQS key held whole in memory, which signs with whichever of its keys is named.

use std::ops::RangeInclusive;

use super::field::bpqs::{Address, slh_dsa, xmss_key_halves};
use hq_scheme::{Checkpoint, Message, PublicKey, Suite};

use super::bpqs::BpqsSecret;
use super::stateless::StatelessSecret;
use super::xmss::{SmallXmss, XmssSecret};
use crate::seed::Seed;
use crate::shape::{Fallback, Shape};

/// A BPQS key that keeps no record of what it signed.
pub struct Bpqs {
    secret: BpqsSecret,
    shape: Shape,
    inner: Option<Inner>,
}

enum Inner {
    Xmss(Box<SmallXmss>),
    SlhDsa(StatelessSecret),
}

impl Bpqs {
    pub fn new(
        suite: Suite,
        seed: &Seed,
        shape: Shape,
        fallback: Fallback,
        slots: RangeInclusive<u32>,
    ) -> Self {
        let mut secret = BpqsSecret::new(suite, seed, shape);
        let inner = shape.mode.has_fallback().then(|| match fallback {
            Fallback::Xmss => {
                let key = SmallXmss::new(XmssSecret::new(suite, seed, slots));
                secret.set_foreign(xmss_key_halves(&key.public_key()));
                Inner::Xmss(Box::new(key))
            }
            Fallback::SlhDsa => {
                let key = StatelessSecret::new(seed);
                secret.set_foreign(slh_dsa::key_halves(&key.public_key()));
                Inner::SlhDsa(key)
            }
        });
        Self { secret, shape, inner }
    }

    /// The key that its signatures lead to.
    pub fn public_key(&mut self) -> PublicKey {
        self.secret.public_key().into()
    }

    /// Signs with one-time key `index`, or with the other scheme once `index` is past the last.
    pub fn sign_below(
        &mut self,
        checkpoint: Option<&Checkpoint>,
        index: u32,
        slot: u32,
        message: &Message,
    ) -> Vec<u8> {
        let known: Option<Address> = checkpoint.map(Checkpoint::address);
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
