//! An unlocked key of any kind, from the keystore's plaintext. Its caller decides what may sign.

use std::path::{Path, PathBuf};

use hq_scheme::{Message, PublicKey};
use hq_suites::bpqs::Address;
use hq_suites::{ForeignKey, HashTask, KoalaSuite, SigningHash, with_hash};

use super::cache::Progress;
use super::error::{KeyError, usage};
use super::keccak_key::KeccakKey;
use super::keystore::damaged;
use super::lean_file::LeanKey;
use super::pledges::Pledge;
use super::scheme::Scheme;
use super::spans::Track;
use super::tree_job::TreeJob;
use super::trees::Trees;
use super::unlocked::Secret;
use crate::construction::bpqs::BpqsSecret;
use crate::construction::lean::LeanSecret;
use crate::construction::stateless::StatelessSecret;
use crate::construction::wots::SuiteHash;
use crate::construction::xmss::{XmssSecret, top_filler_places};
use crate::seed::{Seed, shake};
use crate::shape::Shape;

/// A signature with more certificates than this is many megabytes, and must be shortened.
const MAX_CERTIFICATES: u32 = 1024;

/// The key of `plaintext`, with its cache in `folder`.
pub fn unlock(
    scheme: &Scheme,
    plaintext: &[u8],
    folder: &Path,
    progress: Progress,
) -> Result<Box<dyn Secret>, KeyError> {
    with_hash(scheme.suite, Unlock { scheme, plaintext, folder, progress })
}

/// The scheme and secret of the lean chain's key. The trees that came with it start its cache.
pub fn import(
    key: &LeanKey,
    folder: &Path,
    progress: Progress,
) -> Result<(Scheme, Box<dyn Secret>), KeyError> {
    let (suite, slots) = (KoalaSuite::Lean, Some(key.slots.clone()));
    let scheme = Scheme { suite: suite.into(), shape: None, fallback: None, slots, imported: true };
    let unlock = Unlock { scheme: &scheme, plaintext: &key.plaintext, folder, progress };
    let mut secret = Unlocked::new(suite.hasher(), unlock)?;
    let trees = secret.trees();
    trees.save_roots(&key.roots);
    key.bottoms.iter().for_each(|(number, leaves)| trees.save_bottom(*number, leaves));
    trees.unsaved.take().map_or(Ok(()), Err)?;
    Ok((scheme, Box::new(secret)))
}

struct Unlock<'a> {
    scheme: &'a Scheme,
    plaintext: &'a [u8],
    folder: &'a Path,
    progress: Progress,
}

impl HashTask for Unlock<'_> {
    type Output = Result<Box<dyn Secret>, KeyError>;

    fn run<H: SigningHash>(self, hash: &'static H) -> Self::Output {
        Ok(Box::new(Unlocked::new(hash, self)?))
    }

    fn run_keccak(self) -> Self::Output {
        let seed = Seed::new(self.plaintext.try_into().map_err(|_| unfit())?);
        Ok(Box::new(KeccakKey::new(seed, self.folder, self.progress)?))
    }
}

fn unfit() -> KeyError {
    damaged("its secret does not fit its scheme")
}

struct Unlocked<H: SigningHash> {
    seed: Seed,
    /// The XMSS key, alone or inside the BPQS key.
    trees: Option<Trees<H>>,
    bpqs: Option<(Shape, BpqsSecret<H>)>,
    stateless: Option<StatelessSecret>,
}

impl<H: SigningHash> Unlocked<H> {
    fn new(hash: &'static H, unlock: Unlock<'_>) -> Result<Self, KeyError> {
        let Unlock { scheme, plaintext, folder, progress } = unlock;
        let suite = &SuiteHash { hash, code: scheme.suite.code() };
        let (seed, xmss) = match scheme.slots.clone() {
            Some(slots) if scheme.imported => {
                let secret = LeanSecret::decode(plaintext, top_filler_places(&slots).len());
                let seed = Seed::new(&shake(&[b"hashquorum imported key v1", plaintext]));
                (seed, Some(XmssSecret::imported(hash, secret.ok_or_else(unfit)?, slots)))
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

    /// Makes the other scheme's key, which a mode that certifies it puts off until now.
    fn load_foreign(&mut self) {
        let Some((_, bpqs)) = &mut self.bpqs else { return };
        bpqs.set_foreign(match &mut self.trees {
            Some(trees) => ForeignKey::Xmss(trees.public_key()),
            None => {
                let key = self.stateless.get_or_insert_with(|| StatelessSecret::new(&self.seed));
                ForeignKey::SlhDsa(key.public_key())
            }
        });
    }

    fn trees(&mut self) -> &mut Trees<H> {
        self.trees.as_mut().expect("a key that is not BPQS is XMSS")
    }
}

impl<H: SigningHash> Secret for Unlocked<H> {
    fn public_key(&mut self) -> PublicKey {
        match &mut self.bpqs {
            Some((_, bpqs)) => bpqs.public_key().into(),
            None => self.trees().public_key().into(),
        }
    }

    fn sign(
        &mut self,
        (track, index): (Track, u32),
        slot: u32,
        message: &Message,
        known: Option<Address>,
        _: Option<Pledge>,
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

    fn prepare(&mut self, slot: u32) -> Result<(), KeyError> {
        self.trees.iter_mut().for_each(|trees| trees.prepare(slot));
        Ok(())
    }

    fn tree_job(&mut self, slot: u32) -> Option<TreeJob> {
        self.trees.as_mut()?.job(slot)
    }

    fn unsaved(&mut self) -> Option<KeyError> {
        self.trees.as_mut()?.unsaved.take()
    }

    fn move_cache(&mut self, folder: PathBuf) {
        if let Some(trees) = &mut self.trees {
            trees.move_cache(folder);
        }
    }
}
