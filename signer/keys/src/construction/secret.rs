//! An unlocked key of any kind, from the keystore's plaintext. Its caller decides what may sign.

use std::path::Path;

use super::field::bpqs::{Address, slh_dsa, xmss_key_halves};
use hq_scheme::{Message, PublicKey};

use super::bpqs::BpqsSecret;
use super::lean::LeanSecret;
use super::stateless::StatelessSecret;
use super::trees::Trees;
use super::xmss::{XmssSecret, top_filler_places};
use crate::seed::{Seed, shake};
use crate::shape::Shape;
use crate::store::error::{KeyError, usage};
use crate::store::keystore::damaged;
use crate::store::scheme::Scheme;
use crate::store::{Progress, Track};

/// A signature with more certificates than this is many megabytes, and must be shortened.
const MAX_CERTIFICATES: u32 = 1024;

pub struct Secret {
    seed: Seed,
    /// The XMSS key, alone or inside the BPQS key.
    pub trees: Option<Trees>,
    bpqs: Option<(Shape, BpqsSecret)>,
    stateless: Option<StatelessSecret>,
}

impl Secret {
    pub fn new(
        scheme: &Scheme,
        plaintext: &[u8],
        folder: &Path,
        progress: Progress,
    ) -> Result<Self, KeyError> {
        let (suite, unfit) = (scheme.suite, || damaged("its secret does not fit its scheme"));
        let (seed, xmss) = match scheme.slots.clone() {
            Some(slots) if scheme.imported => {
                let secret = LeanSecret::decode(plaintext, top_filler_places(&slots).len());
                let seed = Seed::new(&shake(&[b"hashquorum imported key v1", plaintext]));
                (seed, Some(XmssSecret::imported(suite, secret.ok_or_else(unfit)?, slots)))
            }
            slots => {
                let seed = Seed::new(plaintext.try_into().map_err(|_| unfit())?);
                let xmss = slots.map(|slots| XmssSecret::new(suite, &seed, slots));
                (seed, xmss)
            }
        };
        let trees = xmss.map(|xmss| Trees::new(xmss, seed.clone(), folder, progress));
        let bpqs = scheme.shape.map(|shape| (shape, BpqsSecret::new(suite, &seed, shape)));
        let mut secret = Self { seed, trees, bpqs, stateless: None };
        if scheme.shape.is_some_and(Shape::starts_with_foreign) {
            secret.load_foreign();
        }
        Ok(secret)
    }

    pub fn public_key(&mut self) -> PublicKey {
        match &mut self.bpqs {
            Some((_, bpqs)) => bpqs.public_key().into(),
            None => self.trees().public_key().into(),
        }
    }

    /// `track` is one of the scheme's, and `index` one of that track's keys.
    pub fn sign(
        &mut self,
        (track, index): (Track, u32),
        slot: u32,
        message: &Message,
        known: Option<Address>,
    ) -> Result<Vec<u8>, KeyError> {
        if track != Track::Counter {
            self.load_foreign();
        }
        let Some((shape, bpqs)) = &mut self.bpqs else {
            return Ok(self.trees().sign(slot, message).encode());
        };
        let signature = match (track, &mut self.trees, &self.stateless) {
            (Track::Xmss, Some(trees), _) => {
                bpqs.wrap_xmss(trees.public_key(), trees.sign(slot, message), known)
            }
            (Track::SlhDsa, _, Some(key)) => {
                let signature =
                    key.sign(shape.foreign_address(), &bpqs.public_key(), slot, message);
                bpqs.wrap_slh_dsa(signature, known)
            }
            (Track::Counter, ..) if index < shape.capacity() => {
                let at = shape.address(index);
                if at.block - bpqs.stop(at, known).map_or(0, |stop| stop.block) > MAX_CERTIFICATES {
                    return usage(format!(
                        "the signature would hold over {MAX_CERTIFICATES} certificates; ask again \
                         with a recent checkpoint, or move to a new key"
                    ));
                }
                bpqs.sign(index, slot, message, known)
            }
            _ => return usage(format!("the key has no {track} key {index}")),
        };
        Ok(signature.encode())
    }

    /// Makes the other scheme's key, which a mode that certifies it puts off until now.
    pub fn load_foreign(&mut self) {
        let Some((_, bpqs)) = &mut self.bpqs else { return };
        bpqs.set_foreign(match &mut self.trees {
            Some(trees) => xmss_key_halves(&trees.public_key()),
            None => {
                let key = self.stateless.get_or_insert_with(|| StatelessSecret::new(&self.seed));
                slh_dsa::key_halves(&key.public_key())
            }
        });
    }

    fn trees(&mut self) -> &mut Trees {
        self.trees.as_mut().expect("a key that is not BPQS is XMSS")
    }
}
