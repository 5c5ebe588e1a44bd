//! The journal's SQLite file: its tables, and the step from version 1.
//!
//! SQLite runs with a rollback journal, so that at rest the one file is all the state.

use std::ops::RangeInclusive;
use std::path::Path;

use hq_scheme::Message;
use rusqlite::types::Type;
use rusqlite::{Connection, ErrorCode, OpenFlags, Row, params};
use serde::Serialize;
use serde_json::json;

use super::error::{At, KeyError};
use super::state::{Span, Spans, State, Track, unix_seconds};
use super::{disk, mark};

pub const FILE: &str = "journal.sqlite";
/// Version 3 adds the tables of `pledges`, and leaves the state as it is.
const NEWEST: u32 = 3;

/// The primary key refuses a second use of a one-time key even if the state were to allow it.
const VERSION_1: &str = "
    CREATE TABLE state (only INTEGER PRIMARY KEY CHECK (only = 0), json TEXT NOT NULL) STRICT;
    CREATE TABLE signatures (
        track TEXT NOT NULL, key_index INTEGER NOT NULL,
        slot INTEGER NOT NULL, message BLOB NOT NULL,
        PRIMARY KEY (track, key_index)
    ) STRICT, WITHOUT ROWID;
    CREATE INDEX by_slot ON signatures (slot);";

/// `skipped` has the passed XMSS slots that are still free. `earlier` has what the journals before
/// a recovery recorded, which is shown and never signed again.
const VERSION_2: &str = "
    CREATE TABLE current (only INTEGER PRIMARY KEY CHECK (only = 0), json TEXT NOT NULL) STRICT;
    CREATE TABLE skipped (first INTEGER NOT NULL, last INTEGER PRIMARY KEY) STRICT;
    CREATE TABLE earlier (
        track TEXT NOT NULL, key_index INTEGER NOT NULL,
        slot INTEGER NOT NULL, message BLOB NOT NULL
    ) STRICT;
    PRAGMA user_version = 2;";

/// What a version 1 journal has used goes into its state as no more runs than this.
const MOST_USED_RUNS: usize = 64;

/// One signature that a journal has recorded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Recorded {
    /// The slot that was signed at.
    pub slot: u32,
    /// The message that was signed.
    pub message: Message,
    /// The part of the key that signed.
    pub track: Track,
    /// The one-time key's number there. SLH-DSA has none, and its rows are just told apart.
    pub index: u64,
}

/// The errors of SQLite are given their path in one place.
pub enum Fault {
    Key(KeyError),
    Sql(rusqlite::Error),
}

/// Never creates a journal: a lost one must stop the signer.
pub fn connect(folder: &Path) -> Result<Connection, KeyError> {
    let path = folder.join(FILE);
    if !path.try_exists().at(&path)? {
        return Err(KeyError::MissingJournal(path));
    }
    // An absolute path cannot be taken for a `file:` URI.
    let path = std::path::absolute(&path).at(&path)?;
    open(&path).map_err(|fault| fault.at(folder))
}

/// `path` is absolute.
pub fn open(path: &Path) -> Result<Connection, Fault> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let database = Connection::open_with_flags(path, flags)?;
    // EXTRA also syncs the folder after the rollback journal's removal, which is the commit.
    database.execute_batch("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")?;
    // A commit touches a dozen pages. By default each key would come to hold 2 MiB of old ones.
    database.execute_batch("PRAGMA cache_size = 32")?;
    Ok(database)
}

/// Writes a journal into a folder that nothing else uses yet, with the rows that `fill` adds.
pub fn create(
    folder: &Path,
    state: &State,
    fill: impl FnOnce(&Connection) -> Result<(), Fault>,
) -> Result<(), KeyError> {
    let path = folder.join(FILE);
    disk::private().write(true).create_new(true).open(&path).at(&path)?;
    let mut database = connect(folder)?;
    let write = || -> Result<(), Fault> {
        let transaction = database.transaction()?;
        transaction.execute_batch(VERSION_1)?;
        upgrade(&transaction, state)?;
        store(&transaction, state)?;
        fill(&transaction)?;
        Ok(transaction.commit()?)
    };
    write().map_err(|fault| fault.at(folder))
}

/// Adds the tables of version 2.
///
/// A program that knows only version 1 would take this journal for damaged, and offer to recover
/// it as a second signer. So where it looks, it reads that the key was exported, which it obeys.
pub fn upgrade(database: &Connection, state: &State) -> Result<(), Fault> {
    database.execute_batch(VERSION_2)?;
    let tombstone = json!({
        "version": 1, "journal": state.journal, "keystore": state.keystore,
        "sequence": state.sequence + 1, "standing": "exported", "signatures": state.signatures,
        "last_used": state.last_used, "free": [], "exported_to": [],
    });
    database.execute("REPLACE INTO state VALUES (0, ?)", [tombstone.to_string()])?;
    Ok(())
}

/// The state of the journal in `folder`, checked against nothing.
pub fn peek(folder: &Path) -> Result<State, KeyError> {
    let database = connect(folder)?;
    let complete = |state| complete(&database, folder, state);
    load(&database, folder).and_then(complete).map_err(|fault| fault.at(folder))
}

/// What the journal in `folder` has recorded, whether or not it may sign. It must be `keystore`'s.
pub fn history(folder: &Path, keystore: &str) -> Result<Vec<Recorded>, KeyError> {
    let database = connect(folder)?;
    let read = || -> Result<_, Fault> {
        let state = load(&database, folder)?;
        if state.keystore != keystore {
            return Err(KeyError::ForeignJournal(folder.join(FILE)).into());
        }
        let earlier = if state.is_unadopted() { "" } else { "UNION SELECT * FROM earlier" };
        let sql = format!("SELECT * FROM signatures {earlier} ORDER BY slot, track, key_index");
        Ok(database.prepare(&sql)?.query_map([], recorded)?.collect::<Result<_, _>>()?)
    };
    read().map_err(|fault| fault.at(folder))
}

pub fn version(database: &Connection) -> Result<u32, Fault> {
    Ok(database.query_row("PRAGMA user_version", [], |row| row.get(0))?)
}

/// The state as it is stored.
pub fn load(database: &Connection, folder: &Path) -> Result<State, Fault> {
    let version = version(database)?;
    let (path, table) = (folder.join(FILE), if version == 0 { "state" } else { "current" });
    if version > NEWEST {
        return Err(KeyError::LaterFormat { path, version }.into());
    }
    let mut statement = database.prepare_cached(&format!("SELECT json FROM {table}"))?;
    let text: String = statement.query_row([], |row| row.get(0))?;
    Ok(State::parse(text.as_bytes(), &path)?)
}

/// Fills in what a state of version 1 lacks. That version gave up the slots that it skipped, and
/// kept no row for what a recovery closed, so all below its highest stays closed.
pub fn complete(database: &Connection, folder: &Path, mut state: State) -> Result<State, Fault> {
    if !state.is_unadopted() {
        return Ok(state);
    }
    let mut statement =
        database.prepare("SELECT track, key_index FROM signatures WHERE track != 'slh-dsa'")?;
    let key = |row: &Row<'_>| Ok(Span::new(track(row)?, row.get(1)?..=row.get(1)?));
    let used: Spans = statement.query_map([], key)?.collect::<rusqlite::Result<_>>()?;
    // A gap may be an exported range, which must not pass for used.
    let was_split = !state.exported_to.is_empty();
    let used =
        if was_split { used.highest(MOST_USED_RUNS) } else { used.coarsened(MOST_USED_RUNS) };
    state.passed = used.without(&state.free);
    (state.floor, state.latest_slot) = (state.last_used, state.last_used.slot);
    // Only a change of state wrote the mark.
    let written = folder.join(mark::FILE).metadata().and_then(|mark| mark.modified());
    state.risen_at = unix_seconds(written.unwrap_or_else(|_| std::time::SystemTime::now()));
    Ok(state)
}

pub fn store(database: &Connection, state: &State) -> Result<(), Fault> {
    database.prepare_cached("REPLACE INTO current VALUES (0, ?)")?.execute([state.to_json()])?;
    Ok(())
}

pub fn record(database: &Connection, signed: &Recorded) -> Result<(), Fault> {
    insert(database, "signatures", signed)
}

pub fn record_earlier(database: &Connection, signed: &Recorded) -> Result<(), Fault> {
    insert(database, "earlier", signed)
}

/// What this journal has signed at `slot`.
pub fn recorded_at(database: &Connection, slot: u32) -> Result<Vec<Recorded>, Fault> {
    let sql = "SELECT * FROM signatures WHERE slot = ? ORDER BY track";
    Ok(database.prepare_cached(sql)?.query_map([slot], recorded)?.collect::<Result<_, _>>()?)
}

/// Copies every row of `source` but its state.
pub fn copy_rows(source: &Connection, destination: &Connection) -> Result<(), Fault> {
    for table in ["signatures", "earlier"] {
        for signed in source.prepare(&format!("SELECT * FROM {table}"))?.query_map([], recorded)? {
            insert(destination, table, &signed?)?;
        }
    }
    add_skipped(destination, &skipped(source, 0..=u32::MAX)?)
}

/// The skipped slots among `slots`.
pub fn skipped(database: &Connection, slots: RangeInclusive<u32>) -> Result<Spans, Fault> {
    Ok(runs_meeting(database, &slots)?.within(&Spans::of(Track::Xmss, slots)))
}

pub fn has_skipped(database: &Connection) -> Result<bool, Fault> {
    Ok(database.prepare_cached("SELECT 1 FROM skipped")?.exists([])?)
}

pub fn add_skipped(database: &Connection, slots: &Spans) -> Result<(), Fault> {
    let mut insert = database.prepare_cached("INSERT INTO skipped VALUES (?, ?)")?;
    Ok(slots.on(Track::Xmss).try_for_each(|run| insert.execute([run.first, run.last]).map(drop))?)
}

pub fn remove_skipped(database: &Connection, slots: RangeInclusive<u32>) -> Result<(), Fault> {
    let runs = runs_meeting(database, &slots)?;
    let mut delete = database.prepare_cached("DELETE FROM skipped WHERE last BETWEEN ? AND ?")?;
    runs.iter().try_for_each(|run| delete.execute([run.first, run.last]).map(drop))?;
    add_skipped(database, &runs.without(&Spans::of(Track::Xmss, slots)))
}

fn runs_meeting(database: &Connection, slots: &RangeInclusive<u32>) -> Result<Spans, Fault> {
    let sql = "SELECT first, last FROM skipped WHERE last >= ? ORDER BY last";
    let mut statement = database.prepare_cached(sql)?;
    let run = |row: &Row<'_>| Ok(Span::new(Track::Xmss, row.get(0)?..=row.get(1)?));
    let meets =
        |run: &rusqlite::Result<Span>| !run.as_ref().is_ok_and(|run| run.first > *slots.end());
    Ok(statement.query_map([slots.start()], run)?.take_while(meets).collect::<Result<_, _>>()?)
}

fn insert(database: &Connection, table: &str, signed: &Recorded) -> Result<(), Fault> {
    let Recorded { slot, message, track, index } = signed;
    let mut insert =
        database.prepare_cached(&format!("INSERT INTO {table} VALUES (?, ?, ?, ?)"))?;
    insert.execute(params![track.name(), *index as i64, slot, message.as_bytes()])?;
    Ok(())
}

fn recorded(row: &Row<'_>) -> rusqlite::Result<Recorded> {
    let (index, message) = (row.get::<_, i64>(1)? as u64, row.get::<_, [u8; 32]>(3)?.into());
    Ok(Recorded { track: track(row)?, index, slot: row.get(2)?, message })
}

fn track(row: &Row<'_>) -> rusqlite::Result<Track> {
    let unknown = |_| rusqlite::Error::InvalidColumnType(0, "track".to_owned(), Type::Text);
    row.get::<_, String>(0)?.parse().map_err(unknown)
}

impl Fault {
    pub fn at(self, folder: &Path) -> KeyError {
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

impl From<super::Refusal> for Fault {
    fn from(refusal: super::Refusal) -> Self {
        Self::Key(refusal.into())
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sql(error)
    }
}
