//! An unlocked key of any suite.

use std::path::{Path, PathBuf};

use hq_scheme::koala::bpqs::Address;
use hq_scheme::{Message, PublicKey};

use super::scheme::Scheme;
use super::{KeyError, Progress, Track};
use crate::per_field::{PerField, each, per_field};
use crate::{goldilocks, koala};

pub struct Secret(pub PerField<koala::secret::Secret, goldilocks::secret::Secret>);

impl Secret {
    pub fn new(
        scheme: &Scheme,
        plaintext: &[u8],
        folder: &Path,
        progress: Progress,
    ) -> Result<Self, KeyError> {
        Ok(Self(per_field!(scheme.suite, keys => {
            keys::secret::Secret::new(scheme, plaintext, folder, progress)?
        })))
    }

    pub fn public_key(&mut self) -> PublicKey {
        each!(&mut self.0, secret => secret.public_key())
    }

    /// `key` is a track of the scheme, and the index of one of its keys.
    pub fn sign(
        &mut self,
        key: (Track, u32),
        slot: u32,
        message: &Message,
        known: Option<Address>,
    ) -> Result<Vec<u8>, KeyError> {
        each!(&mut self.0, secret => secret.sign(key, slot, message, known))
    }

    /// Has the XMSS tree of `slot` ready.
    pub fn prepare(&mut self, slot: u32) {
        each!(&mut self.0, secret => secret.trees.iter_mut().for_each(|trees| trees.prepare(slot)));
    }

    /// The last failure to write the cache.
    pub fn unsaved(&mut self) -> Option<KeyError> {
        each!(&mut self.0, secret => secret.trees.as_mut()?.unsaved.take())
    }

    pub fn move_cache(&mut self, folder: PathBuf) {
        each!(&mut self.0, secret => if let Some(trees) = &mut secret.trees {
            trees.folder = folder;
        });
    }
}
