//! What a signer asks of its secret.

use std::path::PathBuf;

use hq_scheme::{Message, PublicKey};
use hq_suites::bpqs::Address;
use hq_suites::keccak::Word;

use super::error::KeyError;
use super::pledges::{BottomRoot, Pledge};
use super::spans::Track;
use super::tree_job::TreeJob;

/// An unlocked key, whatever its suite.
pub trait Secret: Send + Sync {
    fn public_key(&mut self) -> PublicKey;

    /// What signing at `slot` makes a second one-time key sign, if the key has two layers.
    fn bottom_root(&mut self, _slot: u32) -> Result<Option<BottomRoot>, KeyError> {
        Ok(None)
    }

    /// What the journal must hold, besides the request, before such a key signs. A repeated request
    /// brings the `rho` that was recorded, and so needs no search.
    fn pledge(
        &mut self,
        _slot: u32,
        _: &Message,
        _recorded: Option<Word>,
    ) -> Result<Option<Pledge>, KeyError> {
        Ok(None)
    }

    /// `key` is a track of the scheme, and the index of one of its keys.
    fn sign(
        &mut self,
        key: (Track, u32),
        slot: u32,
        message: &Message,
        known: Option<Address>,
        recorded: Option<Pledge>,
    ) -> Result<Vec<u8>, KeyError>;

    /// Has the XMSS tree of `slot` ready.
    fn prepare(&mut self, slot: u32) -> Result<(), KeyError>;

    /// [`Self::prepare`] as a job, unless the tree is ready or another job has it.
    fn tree_job(&mut self, slot: u32) -> Option<TreeJob>;

    /// The last failure to write the cache.
    fn unsaved(&mut self) -> Option<KeyError>;

    fn move_cache(&mut self, folder: PathBuf);
}
