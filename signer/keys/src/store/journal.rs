//! The durable record of what a key has signed. A one-time key is used only through [`Journal::commit`].
//!
//! Checking and recording are one exclusive transaction, synced before it returns, and any doubt
//! is a refusal. The witnesses are written after it, so a crash leaves them behind and never ahead.

#![allow(missing_docs, reason = "internal to the workspace")]

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, MAIN_DB, TransactionBehavior};

use super::database::{self, Fault, Recorded};
use super::keystore::Keystore;
use super::ledger::Ledger;
use super::mark::Mark;
use super::place::Place;
pub use super::reserve::{Entry, MAX_STRIDE};
use super::stamps::Stamps;
use super::state::{Spans, Standing, State, Track};
use super::{KeyError, disk, reserve, trust};

/// Where a journal lies, and whose it is.
#[derive(Clone)]
pub struct Site {
    /// Absolute, so that a change of the working directory cannot lead to another journal.
    pub(super) folder: PathBuf,
    pub(super) keystore: Keystore,
    /// Names the ledger. It is the same for every folder that holds these one-time keys.
    pub(super) key: Vec<u8>,
}

pub struct Journal {
    site: Site,
    database: Connection,
    /// The newest state that this handle has seen, which the journal must never fall behind.
    seen: State,
}

/// Leave to sign one entry with one key, which is on disk.
#[derive(Debug)]
#[must_use = "the key is spent whether or not it signs"]
#[non_exhaustive]
pub struct Reserved {
    pub track: Track,
    pub index: u64,
    /// How many keys are left for later slots.
    pub ahead: u64,
}

/// The locks, and all that a journal is checked against.
struct Witnesses {
    ledger: Ledger,
    mark: Mark,
    stamps: Stamps,
}

impl Site {
    /// `joint_key` is the key that a party holds a part of, and empty for an ordinary key.
    pub fn new(folder: &Path, keystore: &Keystore, joint_key: &[u8]) -> Self {
        let key = [&keystore.pubkey, joint_key].concat();
        Self { folder: folder.to_owned(), keystore: keystore.clone(), key }
    }

    /// What the journal has recorded, whether or not it may sign.
    pub fn history(&self) -> Result<Vec<Recorded>, KeyError> {
        database::history(&self.folder, &self.keystore.uuid)
    }

    pub(super) fn path(&self) -> String {
        self.folder.to_string_lossy().into_owned()
    }
}

impl Journal {
    /// Writes a journal and its mark into `draft`, which nothing opens until it is renamed.
    pub fn create(draft: &Path, state: State) -> Result<(), KeyError> {
        Self::create_with(draft, state, |_| Ok(()))
    }

    pub(super) fn create_with(
        draft: &Path,
        mut state: State,
        fill: impl FnOnce(&Connection) -> Result<(), Fault>,
    ) -> Result<(), KeyError> {
        let mut mark = Mark::create(draft)?;
        state.place = (state.standing == Standing::Active).then(|| Place::of(draft)).transpose()?;
        database::create(draft, &state, fill)?;
        mark.set(&state)
    }

    /// Checks the journal. If it can be written, one of version 1 is adopted, and a signer that
    /// the ledger does not know at this path is entered.
    pub fn open(site: Site) -> Result<Self, KeyError> {
        let folder = &site.folder;
        let database = database::connect(folder)?;
        let read = || -> Result<_, Fault> {
            let mut witnesses = Witnesses::lock(&site, false)?;
            let stored = database::load(&database, folder)?;
            let state = witnesses.check(&site, &database, &stored)?;
            let known =
                witnesses.ledger.entry(&state.journal).is_some_and(|one| one.path == site.path());
            let settled = !state.is_unadopted() && (known || state.standing != Standing::Active);
            if settled || database.is_readonly(MAIN_DB)? {
                Ok((state, false))
            } else {
                Ok((stored, true))
            }
        };
        let (seen, unsettled) = read().map_err(|fault| fault.at(folder))?;
        let mut journal = Self { site, database, seen };
        if unsettled {
            journal.change(|_, _| Ok(()))?;
        }
        Ok(journal)
    }

    /// The state when it was last opened or changed.
    pub const fn state(&self) -> &State {
        &self.seen
    }

    pub fn check_active(&self) -> Result<(), KeyError> {
        trust::check_active(&self.site.folder, &self.seen)
    }

    /// Every key that may still sign, skipped slots included.
    pub fn free(&self) -> Result<Spans, KeyError> {
        self.read(reserve::free)
    }

    /// Whether any of `slots` may still be signed at.
    pub fn has_free(&self, slots: RangeInclusive<u32>) -> Result<bool, KeyError> {
        let ahead = self.seen.free.meets(&Spans::of(Track::Xmss, slots.clone()));
        Ok(ahead || !self.read(|database, _| database::skipped(database, slots))?.is_empty())
    }

    /// How many keys are left for slots after the newest signature's.
    pub fn ahead(&self) -> Result<u64, KeyError> {
        self.read(reserve::count_ahead)
    }

    /// Records `entry`, or finds it already recorded.
    pub fn commit(&mut self, entry: &Entry<'_>) -> Result<Reserved, KeyError> {
        let folder = self.site.folder.clone();
        self.change(|database, state| {
            trust::check_active(&folder, state)?;
            let Recorded { track, index, .. } = reserve::reserve(database, state, entry)?;
            Ok(Reserved { track, index, ahead: reserve::count_ahead(database, state)? })
        })
    }

    /// Makes the rows that `write` adds durable, in a journal that signs.
    pub(super) fn commit_rows<T>(
        &mut self,
        write: impl FnOnce(&Connection) -> Result<T, Fault>,
    ) -> Result<T, KeyError> {
        let folder = self.site.folder.clone();
        self.change(|database, state| {
            trust::check_active(&folder, state)?;
            let (before, outcome) = (database.total_changes(), write(database)?);
            // A new row counts as a change, so that the witnesses show a journal that lacks it.
            state.sequence += u64::from(database.total_changes() != before);
            Ok(outcome)
        })
    }

    /// Runs `change` on the checked state under the key's locks, and makes its result durable.
    pub(super) fn change<T>(
        &mut self,
        change: impl FnOnce(&Connection, &mut State) -> Result<T, Fault>,
    ) -> Result<T, KeyError> {
        let Self { site, database, seen } = self;
        let (folder, mut witnesses) = (&site.folder, Witnesses::lock(site, true)?);
        let transact = || -> Result<_, Fault> {
            let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let stored = database::load(&transaction, folder)?;
            trust::check_not_older(folder, &stored, seen)?;
            let mut state = witnesses.check(site, &transaction, &stored)?;
            if state.is_unadopted() {
                database::upgrade(&transaction, &state)?;
                state.version = State::VERSION;
            }
            let outcome = change(&transaction, &mut state)?;
            if state.standing == Standing::Active && state.place.is_none() {
                state.place = Some(Place::of(folder)?);
            }
            if matches!(stored.standing, Standing::ArrivingFrom(_)) {
                trust::check_ledger(folder, &state, &mut witnesses.ledger)?;
            }
            state.path = site.path();
            if state != stored {
                state.sequence = stored.sequence + 1;
                database::store(&transaction, &state)?;
            } else {
                // A process killed inside its commit may have left this state written but unsynced.
                disk::sync_folder(folder)?;
            }
            transaction.commit()?;
            Ok((outcome, state))
        };
        let outcome;
        (outcome, *seen) = transact().map_err(|fault| fault.at(folder))?;
        witnesses.set(seen)?;
        Ok(outcome)
    }

    pub(super) fn read<T>(
        &self,
        query: impl FnOnce(&Connection, &State) -> Result<T, Fault>,
    ) -> Result<T, KeyError> {
        query(&self.database, &self.seen).map_err(|fault| fault.at(&self.site.folder))
    }
}

impl Witnesses {
    fn lock(site: &Site, write: bool) -> Result<Self, KeyError> {
        let ledger = Ledger::open(&site.key)?;
        let mark = Mark::lock(&site.folder, write)?;
        Ok(Self { ledger, mark, stamps: Stamps::read(&site.folder)? })
    }

    /// The stored state, checked, and completed if it is of version 1.
    fn check(
        &mut self,
        site: &Site,
        database: &Connection,
        stored: &State,
    ) -> Result<State, Fault> {
        let folder = &site.folder;
        if stored.keystore != site.keystore.uuid {
            return Err(KeyError::ForeignJournal(folder.join(database::FILE)).into());
        }
        let state = database::complete(database, folder, stored.clone())?;
        if let Err(error) = trust::check_folder(folder, stored, &self.mark, &self.stamps) {
            self.ledger.learn_from(&state)?;
            return Err(error.into());
        }
        trust::check_ledger(folder, &state, &mut self.ledger)?;
        Ok(state)
    }

    fn set(mut self, state: &State) -> Result<(), KeyError> {
        self.mark.set(state)?;
        if !matches!(state.standing, Standing::ArrivingFrom(_)) {
            self.ledger.enter(state);
            self.ledger.save()?;
        }
        self.stamps.set(state)
    }
}
