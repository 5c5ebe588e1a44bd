//! A key folder before its password is given.

use std::path::{Path, PathBuf};

use hq_committee::Member;
use hq_scheme::{Kind, PublicKey, Suite};

use super::error::{At, usage};
use super::journal::{Journal, Site};
use super::keystore::{Keystore, damaged};
use super::scheme::Scheme;
use super::secret;
use super::state::State;
use super::{KeyError, Password, Progress, Recorded, Signer, Status, disk};

const PUBLIC_FILE: &str = "public.json";

/// A locked key. It tells what it is and how much is left, and cannot sign.
pub struct KeyFolder {
    pub(super) path: PathBuf,
    pub(super) keystore: Keystore,
    pub(super) scheme: Scheme,
    public_key: PublicKey,
}

impl KeyFolder {
    /// Reads the keystore in the folder at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, KeyError> {
        let path = path.as_ref();
        if path.is_file() {
            return usage(format!("{} is a file; name the key's folder", path.display()));
        }
        Self::new(path, Keystore::read(path)?)
    }

    /// The key's suite.
    pub const fn suite(&self) -> Suite {
        self.scheme.suite
    }

    /// The key's kind.
    pub const fn kind(&self) -> Kind {
        self.scheme.kind()
    }

    /// The public key, as the keystore states it. Unlocking checks it.
    pub const fn public_key(&self) -> &PublicKey {
        &self.public_key
    }

    /// False if the key unlocks with [`Password::none`].
    pub fn has_password(&self) -> bool {
        self.keystore.has_password()
    }

    /// What the journal says. A journal that would stop signing is an error here too.
    pub fn status(&self) -> Result<Status, KeyError> {
        Status::new(self, &self.journal()?)
    }

    /// Every signature that the journal has recorded, by slot. It reads a journal that may not
    /// sign too, which can lack the newest: only [`Self::status`] vouches for one.
    pub fn history(&self) -> Result<Vec<Recorded>, KeyError> {
        self.site().history()
    }

    /// Fails if the journal would stop all signing, without the cost of unlocking.
    pub fn check_journal(&self) -> Result<(), KeyError> {
        self.journal()?.check_active()
    }

    /// Encrypts the secret under `new`. The journal stays as it is, and so do backups and exports.
    pub fn change_password(&mut self, old: &Password, new: &Password) -> Result<(), KeyError> {
        self.keystore.change_password(&self.path, old, new)
    }

    /// Decrypts the secret, and checks it and the top tree's cache against the public key.
    /// `progress` is told whenever trees must be computed, now or later.
    pub fn unlock(self, password: &Password, progress: Progress) -> Result<Signer, KeyError> {
        let plaintext = self.keystore.open(password)?;
        let mut secret = secret::unlock(&self.scheme, &plaintext, &self.path, progress)?;
        if secret.public_key() != self.public_key {
            return Err(damaged("its secret does not give its public key"));
        }
        Ok(Signer::new(self, secret))
    }

    pub(super) fn new(path: &Path, keystore: Keystore) -> Result<Self, KeyError> {
        let scheme = Scheme::from_json(&keystore.scheme)?;
        let public_key = PublicKey::from_bytes(scheme.suite, &keystore.pubkey)
            .map_err(|error| damaged(&error.to_string()))?;
        // A later change of the working directory must not lead to another journal.
        Ok(Self { path: std::path::absolute(path).at(path)?, keystore, scheme, public_key })
    }

    pub(super) fn site(&self) -> Site {
        Site::new(&self.path, &self.keystore, &[])
    }

    pub(super) fn journal(&self) -> Result<Journal, KeyError> {
        Journal::open(self.site())
    }

    /// Writes the files that signing never changes, for a journal that starts with `free` keys.
    pub(super) fn write_key_files(
        &self,
        folder: &Path,
        state: &State,
        free: u64,
    ) -> Result<(), KeyError> {
        self.keystore.write(folder, state, (free, self.scheme.whole().count()))?;
        self.write_public_file(folder)
    }

    pub(super) fn write_public_file(&self, folder: &Path) -> Result<(), KeyError> {
        let member = Member::new(self.public_key.clone(), self.kind());
        disk::write(&folder.join(PUBLIC_FILE), member.to_json(self.suite()).as_bytes())
    }

    pub(super) fn has_public_file(&self) -> bool {
        self.path.join(PUBLIC_FILE).exists()
    }
}
