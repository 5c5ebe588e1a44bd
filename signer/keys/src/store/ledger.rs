//! The second mark, outside the folder: the newest state of every journal of one key that this
//! user has had on this machine.
//!
//! No two of its entries may sign with the same one-time key. An entry can lag behind its journal,
//! or be lost with a container, and the folder then enters again. Its lock comes before any folder's.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, io};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::error::{At, KeyError, usage};
use super::state::{Standing, State, parse_versioned};
use super::{database, disk, stamps};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 64 << 20;

static STATE_HOME: OnceLock<PathBuf> = OnceLock::new();

/// Makes this process use `folder` in place of `XDG_STATE_HOME`, for the marks outside key folders.
///
/// Every program that uses one key must name the same folder. Only a call before the first use of
/// any key counts, and the result says whether this one did.
pub fn set_state_home(folder: impl AsRef<Path>) -> bool {
    std::path::absolute(folder).is_ok_and(|folder| STATE_HOME.set(folder).is_ok())
}

pub struct Ledger {
    _lock: File,
    path: PathBuf,
    /// What the file holds.
    saved: Vec<State>,
    pub entries: Vec<State>,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    version: u32,
    journals: Vec<State>,
}

impl Ledger {
    /// Makes the ledgers' folder, unless it is there.
    pub fn folder() -> Result<PathBuf, KeyError> {
        let named = env::var_os("XDG_STATE_HOME").map(PathBuf::from);
        let usual = env::home_dir().map(|home| home.join(".local/state"));
        let mut homes = STATE_HOME.get().cloned().into_iter().chain(named).chain(usual);
        let Some(home) = homes.find(|home| home.is_absolute()) else {
            return usage("there is no home folder for a key's second mark; set XDG_STATE_HOME");
        };
        let folder = STATE_HOME.get_or_init(|| home).join("hashquorum/keys");
        disk::ensure_folder(&folder).map_err(unusable)?;
        Ok(folder)
    }

    /// Waits for the lock of the ledger of `key`, and reads it.
    pub fn open(key: &[u8]) -> Result<Self, KeyError> {
        let mut ledger = Self::lock(key)?;
        ledger.read().map(|()| ledger)
    }

    /// As [`Self::open`], where a damaged file counts as lost.
    pub fn open_to_recover(key: &[u8]) -> Result<Self, KeyError> {
        let mut ledger = Self::lock(key)?;
        match ledger.read() {
            Ok(()) | Err(KeyError::DamagedState { .. }) => Ok(ledger),
            Err(other) => Err(other),
        }
    }

    pub fn entry(&self, journal: &str) -> Option<&State> {
        self.entries.iter().find(|entry| entry.journal == journal)
    }

    /// An entry that keeps out `newcomer`, which has none yet: it has used one of its keys, or may.
    pub fn rival(&self, newcomer: &State) -> Option<&State> {
        let keys = newcomer.may_sign();
        self.entries.iter().rfind(|entry| {
            let competes = entry.may_sign().meets(&keys) && !newcomer.outdates(entry);
            !newcomer.knows(entry) && (competes || entry.passed.meets(&keys))
        })
    }

    /// An entry that has taken keys from a later state of the same journal.
    pub fn successor(&self, state: &State) -> Option<&State> {
        let is_later = |known: &u64| *known > state.sequence;
        self.entries.iter().rfind(|entry| entry.ancestors.get(&state.journal).is_some_and(is_later))
    }

    /// Takes the newest state of a journal. One that is new takes its keys from every other entry.
    pub fn enter(&mut self, state: &State) {
        if let Some(entry) = self.entries.iter_mut().find(|one| one.journal == state.journal) {
            return entry.clone_from(state);
        }
        let keys = state.may_sign();
        for entry in self.entries.iter_mut().filter(|entry| entry.may_sign().meets(&keys)) {
            if entry.standing == Standing::Packed && state.knows(entry) {
                // It was imported elsewhere, and this much of it has come back.
                let back = state.held();
                (entry.free, entry.passed) =
                    (entry.free.without(&back), entry.passed.without(&back));
            } else {
                entry.standing = Standing::Stopped;
            }
        }
        self.entries.push(state.clone());
    }

    /// Stops each entry that a refused folder shows to be out of date. Which of two folders the
    /// machine saw first is chance, and it may have been the backup.
    pub fn learn_from(&mut self, refused: &State) -> Result<(), KeyError> {
        if matches!(refused.standing, Standing::ArrivingFrom(_)) {
            // All that a draft shows is its source's own past.
            return Ok(());
        }
        for entry in self.entries.iter_mut().filter(|entry| !entry.may_sign().is_empty()) {
            let outdated = if entry.journal != refused.journal {
                refused.outdates(entry)
            } else if refused.is_unadopted() || refused.is_twin_of(entry) {
                refused.outdates(entry) || !refused.free.covers(&entry.free)
            } else {
                false
            };
            if outdated {
                if entry.journal == refused.journal {
                    entry.free = entry.free.within(&refused.free);
                }
                entry.free = entry.free.without(&refused.passed);
                entry.passed = entry.passed.with(&refused.passed);
                entry.last_used = entry.last_used.max(refused.last_used);
                entry.standing = Standing::Stopped;
            }
        }
        self.save()
    }

    /// Writes what has changed, and tells each folder that is newly stopped, if it can be found.
    pub fn save(&mut self) -> Result<(), KeyError> {
        if self.entries == self.saved {
            return Ok(());
        }
        let contents = Contents { version: VERSION, journals: self.entries.clone() };
        let text = serde_json::to_string(&contents).expect("a ledger is plain data") + "\n";
        disk::write_durably(&self.path, text.as_bytes()).map_err(unusable)?;
        let stopped = |one: &&State| one.standing == Standing::Stopped && !self.saved.contains(one);
        for entry in self.entries.iter().filter(stopped) {
            if find(entry).is_some() {
                stamps::stop(entry.path.as_ref());
            }
        }
        self.saved = contents.journals;
        Ok(())
    }

    fn lock(key: &[u8]) -> Result<Self, KeyError> {
        let name = Self::folder()?.join(const_hex::encode(Sha256::digest(key)));
        let lock = name.with_extension("lock");
        let file = disk::private().write(true).create(true).open(&lock);
        let file = file.and_then(|file| file.lock().map(|()| file)).at(&lock).map_err(unusable)?;
        Ok(Self { _lock: file, path: name.with_extension("json"), saved: vec![], entries: vec![] })
    }

    fn read(&mut self) -> Result<(), KeyError> {
        let text = match disk::read(&self.path, MAX_BYTES) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            text => text.at(&self.path).map_err(unusable)?,
        };
        let Contents { journals, .. } = parse_versioned(&text, VERSION, &self.path)?;
        journals.iter().try_for_each(|entry| entry.check(&self.path))?;
        (self.saved, self.entries) = (journals.clone(), journals);
        Ok(())
    }
}

/// Today's state of the journal that `known` speaks of, if it is still where it was last seen.
pub fn find(known: &State) -> Option<State> {
    let folder = Some(Path::new(&known.path)).filter(|folder| folder.is_absolute())?;
    let found = database::peek(folder).ok().filter(|found| found.journal == known.journal)?;
    Some(State { path: known.path.clone(), ..found })
}

fn unusable(error: KeyError) -> KeyError {
    KeyError::StateHome(error.to_string())
}
