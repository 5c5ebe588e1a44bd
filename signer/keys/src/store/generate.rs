//! New key folders: from a fresh seed, or from the lean chain's secret key.

use std::path::Path;

use hq_scheme::Suite;

use super::disk::Draft;
use super::folder::KeyFolder;
use super::journal::Journal;
use super::keystore::Keystore;
use super::lean_json::{self, ChainKey, LeanRole};
use super::ledger::{self, Ledger};
use super::scheme::{KeyOptions, Scheme};
use super::secret;
use super::state::{LastUsed, State};
use super::unlocked::Secret;
use super::{KeyError, Password, Progress, Signer, cache, recover};
use crate::seed::Seed;

impl Signer {
    /// The longest input of [`Self::import_lean`].
    pub const MAX_LEAN_KEY_BYTES: usize = lean_json::MAX_BYTES;

    /// Makes a key from the operating system's randomness, in a new folder that appears whole.
    pub fn generate(
        folder: impl AsRef<Path>,
        options: &KeyOptions,
        password: &Password,
        progress: Progress,
    ) -> Result<Self, KeyError> {
        let (scheme, seed) = (Scheme::new(options)?, Seed::random()?);
        // Neither folder may turn out to be unusable after hours of work.
        Ledger::folder()?;
        let draft = Draft::new(folder.as_ref())?;
        let secret = secret::unlock(&scheme, seed.as_bytes(), draft.path(), progress)?;
        let new = NewKey { scheme, plaintext: seed.as_bytes(), secret, used: LastUsed::default() };
        new.store(draft, folder.as_ref(), password)
    }

    /// Makes a key folder from a lean chain secret key. A 32-byte seed gives a `keccak` key, and
    /// SSZ a `lean` one. Either may be bytes, hex, or in leanSpec's JSON, of which a validator's
    /// file gives the attestation key.
    ///
    /// No such file records what it signed. `last_used_slot` is the highest slot that any copy of the
    /// key may have signed at, and every other copy must stop for good.
    pub fn import_lean(
        folder: impl AsRef<Path>,
        file: &[u8],
        last_used_slot: Option<u32>,
        password: &Password,
        progress: Progress,
    ) -> Result<Self, KeyError> {
        Self::import_lean_role(folder, file, None, last_used_slot, password, progress)
    }

    /// [`Self::import_lean`], with a choice between the two keys of a validator's JSON.
    pub fn import_lean_role(
        folder: impl AsRef<Path>,
        file: &[u8],
        role: Option<LeanRole>,
        last_used_slot: Option<u32>,
        password: &Password,
        progress: Progress,
    ) -> Result<Self, KeyError> {
        let key = lean_json::read_either(file, role)?;
        let draft = Draft::new(folder.as_ref())?;
        let (scheme, secret, plaintext) = match &key {
            ChainKey::Lean(key) => {
                let (scheme, secret) = secret::import(key, draft.path(), progress)?;
                (scheme, secret, &key.plaintext[..])
            }
            ChainKey::Keccak { seed, stated } => {
                let scheme =
                    Scheme::new(&KeyOptions { suite: Suite::Keccak, ..Default::default() })?;
                let mut secret = secret::unlock(&scheme, seed.as_bytes(), draft.path(), progress)?;
                lean_json::check_stated(stated.clone(), &secret.public_key().to_bytes())?;
                (scheme, secret, &seed.as_bytes()[..])
            }
        };
        let used = LastUsed { slot: last_used_slot, index: None };
        NewKey { scheme, plaintext, secret, used }.store(draft, folder.as_ref(), password)
    }
}

struct NewKey<'a> {
    scheme: Scheme,
    plaintext: &'a [u8],
    secret: Box<dyn Secret>,
    used: LastUsed,
}

impl NewKey<'_> {
    fn store(mut self, draft: Draft, path: &Path, password: &Password) -> Result<Signer, KeyError> {
        let (key, scheme) = (self.secret.public_key(), self.scheme.to_json());
        let keystore = Keystore::seal(self.plaintext, password, key.to_bytes(), scheme)?;
        let mut state = State::new(&keystore.uuid, self.scheme.whole())?;
        recover::check_leaves_a_slot(self.used, &self.scheme.whole())?;
        state.close_up_to(self.used);
        let folder = KeyFolder::new(path, keystore)?;
        // If the earlier folder is lost, this one is made and stopped, so that it can be recovered.
        let ledger = Ledger::open(&folder.site().key)?;
        let holders = ledger.entries.iter().filter(|entry| !entry.may_sign().is_empty());
        if let Some(earlier) = holders.filter_map(ledger::find).next_back() {
            return Err(KeyError::ImportedTwice(earlier.path.into()));
        }
        drop(ledger);
        folder.write_key_files(draft.path(), &state, state.free.count())?;
        Journal::create(draft.path(), state)?;
        draft.finish()?;
        folder.check_journal()?;
        self.secret.move_cache(folder.path.join(cache::FOLDER));
        Ok(Signer::new(folder, self.secret))
    }
}
