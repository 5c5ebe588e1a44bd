//! The durable record of what a key has signed. A one-time key is used only through [`Journal::commit`].
//!
//! Checking and recording are one exclusive transaction, synced before it returns, and any doubt
//! is a refusal. SQLite runs with a rollback journal, so that at rest the one file is all the state.

#![allow(missing_docs, reason = "internal to the workspace")]

use std::path::{Path, PathBuf};

use hq_scheme::Message;
use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior, params};

use super::disk;
use super::error::{At, KeyError, Refusal};
use super::keystore::Keystore;
use super::mark::Mark;
use super::state::{Standing, State, Track};

pub const FILE: &str = "journal.sqlite";

/// The primary key refuses a second use of a one-time key even if the state were to allow it.
const SCHEMA: &str = "
    CREATE TABLE state (only INTEGER PRIMARY KEY CHECK (only = 0), json TEXT NOT NULL) STRICT;
    CREATE TABLE signatures (
        track TEXT NOT NULL, key_index INTEGER NOT NULL,
        slot INTEGER NOT NULL, message BLOB NOT NULL,
        PRIMARY KEY (track, key_index)
    ) STRICT, WITHOUT ROWID;
    CREATE INDEX by_slot ON signatures (slot);";

pub struct Journal {
    folder: PathBuf,
    database: Connection,
    /// The newest state that this handle has seen, which the journal must never fall behind.
    seen: State,
}

/// A wish to sign.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    /// The first of these that has keys left signs.
    pub tracks: &'a [Track],
    pub slot: u32,
    pub message: &'a Message,
    /// Drops the rule of one message a slot, in rising order. One-time keys stay one-time.
    pub any_slot: bool,
}

/// Leave to sign one entry with one key, which is on disk.
#[derive(Debug)]
#[must_use = "the key is spent whether or not it signs"]
#[non_exhaustive]
pub struct Reserved {
    pub track: Track,
    pub index: u64,
    pub state: State,
}

/// The errors of SQLite are given their path in one place.
pub(super) enum Fault {
    Key(KeyError),
    Sql(rusqlite::Error),
}

impl Journal {
    /// Writes a journal, and its mark, into a folder that nothing else uses yet.
    pub fn create(folder: &Path, state: &State) -> Result<(), KeyError> {
        let path = folder.join(FILE);
        disk::private().write(true).create(true).truncate(false).open(&path).at(&path)?;
        let fresh = path.metadata().at(&path)?.len() == 0;
        let mut database = connect(folder)?;
        let mut fill = || {
            let transaction = database.transaction()?;
            if fresh {
                transaction.execute_batch(SCHEMA)?;
            }
            store(&transaction, state)?;
            transaction.commit()
        };
        fill().map_err(|error| Fault::Sql(error).at(folder))?;
        Mark::lock(folder)?.set(state)
    }

    /// Never creates a journal: a lost one must stop the signer.
    pub fn open(folder: &Path, keystore: &Keystore) -> Result<Self, KeyError> {
        let mark = Mark::lock_to_read(folder)?;
        let database = connect(folder)?;
        let seen = load(&database).map_err(|fault| fault.at(folder))?;
        if seen.keystore != keystore.uuid {
            return Err(KeyError::ForeignJournal(folder.join(FILE)));
        }
        check_not_older(folder, &seen, mark.map_or(Ok(None), |mark| mark.state())?.as_ref())?;
        Ok(Self { folder: folder.to_owned(), database, seen })
    }

    /// The state when it was last opened or changed.
    pub const fn state(&self) -> &State {
        &self.seen
    }

    /// Records `entry`, or finds it already recorded.
    pub fn commit(&mut self, entry: &Entry<'_>) -> Result<Reserved, KeyError> {
        let folder = self.folder.clone();
        let (track, index) = self.change(|transaction, state| {
            check_active(&folder, state)?;
            if let Some(earlier) = find(transaction, entry, state)? {
                return Ok(earlier);
            }
            let (track, index) = state.take(entry.tracks, entry.slot).map_err(KeyError::from)?;
            let row = params![track.name(), index as i64, entry.slot, entry.message.as_bytes()];
            transaction
                .prepare_cached("INSERT INTO signatures VALUES (?, ?, ?, ?)")?
                .execute(row)?;
            Ok((track, index))
        })?;
        Ok(Reserved { track, index, state: self.seen.clone() })
    }

    /// Runs `change` on the checked state under the key's lock, and makes its result durable.
    pub(super) fn change<T>(
        &mut self,
        change: impl FnOnce(&Transaction<'_>, &mut State) -> Result<T, Fault>,
    ) -> Result<T, KeyError> {
        let Self { folder, database, seen } = self;
        let mut mark = Mark::lock(folder)?;
        let transact = || -> Result<_, Fault> {
            let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let before = load(&transaction)?;
            check_not_older(folder, &before, Some(seen))?;
            check_not_older(folder, &before, mark.state()?.as_ref())?;
            let mut state = before.clone();
            let outcome = change(&transaction, &mut state)?;
            if state != before {
                state.sequence += 1;
                store(&transaction, &state)?;
            } else {
                // A process killed inside its commit may have left this state written but unsynced.
                disk::sync_folder(folder)?;
            }
            transaction.commit()?;
            Ok((outcome, state))
        };
        let outcome;
        (outcome, *seen) = transact().map_err(|fault| fault.at(folder))?;
        mark.set(seen)?;
        Ok(outcome)
    }
}

/// The state of the journal in `folder`, checked against nothing.
pub(super) fn peek(folder: &Path) -> Result<State, KeyError> {
    load(&connect(folder)?).map_err(|fault| fault.at(folder))
}

pub(super) fn check_active(folder: &Path, state: &State) -> Result<(), KeyError> {
    match state.standing {
        Standing::Active => Ok(()),
        Standing::ArrivingFrom(_) => Err(KeyError::UnfinishedExport(folder.to_owned())),
        Standing::Exported => Err(Refusal::Exported.into()),
    }
}

fn check_not_older(folder: &Path, state: &State, witness: Option<&State>) -> Result<(), KeyError> {
    match witness {
        Some(other) if other.journal != state.journal => {
            Err(KeyError::ForeignJournal(folder.join(FILE)))
        }
        Some(other) if other.sequence >= state.sequence && other != state => {
            let (found, expected) = (state.sequence, other.sequence);
            Err(KeyError::RolledBack { path: folder.join(FILE), found, expected })
        }
        _ => Ok(()),
    }
}

/// The key that signed `entry` before; `None` if it is new and its slot may be used.
fn find(
    transaction: &Transaction<'_>,
    entry: &Entry<'_>,
    state: &State,
) -> Result<Option<(Track, u64)>, Fault> {
    let (slot, mut same_message, mut other_message) = (entry.slot, false, None);
    let sql = "SELECT track, key_index, message FROM signatures WHERE slot = ? ORDER BY track";
    let mut statement = transaction.prepare_cached(sql)?;
    let mut rows = statement.query([slot])?;
    while let Some(row) = rows.next()? {
        let (name, message) = (row.get::<_, String>(0)?, Message::from(row.get::<_, [u8; 32]>(2)?));
        if message != *entry.message {
            other_message = Some(message);
        } else if let Some(&track) = entry.tracks.iter().find(|track| track.name() == name) {
            return Ok(Some((track, row.get::<_, i64>(1)? as u64)));
        } else {
            same_message = true;
        }
    }
    let refusal = match (other_message, state.last_used.slot) {
        _ if entry.any_slot => return Ok(None),
        (Some(signed), _) => Refusal::SlotUsed { slot, signed },
        (_, Some(highest)) if slot < highest || (slot == highest && !same_message) => {
            Refusal::SlotPassed { slot, highest }
        }
        _ => return Ok(None),
    };
    Err(KeyError::from(refusal).into())
}

fn connect(folder: &Path) -> Result<Connection, KeyError> {
    let path = folder.join(FILE);
    if !path.try_exists().at(&path)? {
        return Err(KeyError::MissingJournal(path));
    }
    // An absolute path cannot be taken for a `file:` URI.
    let path = std::path::absolute(&path).at(&path)?;
    let connect = || {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let database = Connection::open_with_flags(&path, flags)?;
        // EXTRA also syncs the folder after the rollback journal's removal, which is the commit.
        database.execute_batch("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")?;
        Ok(database)
    };
    connect().map_err(|error| Fault::Sql(error).at(folder))
}

fn load(database: &Connection) -> Result<State, Fault> {
    let mut statement = database.prepare_cached("SELECT json FROM state")?;
    let text: String = statement.query_row([], |row| row.get(0))?;
    State::parse(&text)
        .map_err(|reason| rusqlite::Error::ToSqlConversionFailure(reason.into()).into())
}

fn store(database: &Connection, state: &State) -> rusqlite::Result<usize> {
    database.prepare_cached("REPLACE INTO state VALUES (0, ?)")?.execute([state.to_json()])
}

impl Fault {
    fn at(self, folder: &Path) -> KeyError {
        use ErrorCode::{ConstraintViolation, DatabaseCorrupt, NotADatabase, Unknown};
        let error = match self {
            Self::Key(error) => return error,
            Self::Sql(error) => error,
        };
        let (path, reason) = (folder.join(FILE), error.to_string());
        match error.sqlite_error_code() {
            None | Some(ConstraintViolation | DatabaseCorrupt | NotADatabase | Unknown) => {
                KeyError::DamagedState { path, reason }
            }
            Some(_) => KeyError::Unrecorded { path, reason },
        }
    }
}

impl From<KeyError> for Fault {
    fn from(error: KeyError) -> Self {
        Self::Key(error)
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sql(error)
    }
}
