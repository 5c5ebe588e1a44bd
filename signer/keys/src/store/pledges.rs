//! The journal's record of what decides the two one-time signatures in one of a `keccak` key.
//!
//! A signature verifies whatever bottom root and `rho`s it holds. So only this record shows a
//! second root or `rho`, either of which would be a second use of a one-time key.

use std::ops::RangeInclusive;

use hq_suites::keccak::{HEIGHT, Word};
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::KeyError;
use super::database::{self, Fault};

/// A journal gets this with its first root, so those of other suites stay at version 2.
const VERSION_3: &str = "
    CREATE TABLE bottom_roots (
        tree INTEGER PRIMARY KEY, root BLOB NOT NULL, rho BLOB NOT NULL
    ) STRICT;
    CREATE TABLE rhos (slot INTEGER PRIMARY KEY, rho BLOB NOT NULL) STRICT;
    PRAGMA user_version = 3;";

/// All that decides the signature of top one-time key `tree`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BottomRoot {
    pub tree: u32,
    pub root: Word,
    pub rho: Word,
}

/// All that decides a signature, besides its message.
#[derive(Clone, Copy, Debug)]
pub struct Pledge {
    pub bottom: BottomRoot,
    pub slot: u32,
    /// Of the one-time key that signs the message.
    pub rho: Word,
}

/// The slots of bottom tree number `tree`.
pub const fn slots_of(tree: u32) -> RangeInclusive<u32> {
    tree << HEIGHT..=tree << HEIGHT | ((1 << HEIGHT) - 1)
}

/// Records `new`, and gives what may be signed: a repeated request keeps its first `rho`.
pub fn record(database: &Connection, new: Pledge) -> Result<Pledge, Fault> {
    record_root(database, &new.bottom)?;
    add_rho(database, new.slot, new.rho)?;
    Ok(Pledge { rho: rho(database, new.slot)?.ok_or(rusqlite::Error::QueryReturnedNoRows)?, ..new })
}

/// The `rho` with which the message at `slot` was signed.
pub fn rho(database: &Connection, slot: u32) -> Result<Option<Word>, Fault> {
    if !has_tables(database)? {
        return Ok(None);
    }
    let mut statement = database.prepare_cached("SELECT rho FROM rhos WHERE slot = ?")?;
    Ok(statement.query_row([slot], |row| row.get(0)).optional()?)
}

/// Fails if the tree of `new` has another record.
pub fn record_root(database: &Connection, new: &BottomRoot) -> Result<(), Fault> {
    match read(database, new.tree..=new.tree)?.first() {
        None => add_roots(database, &[*new]),
        Some(recorded) if recorded == new => Ok(()),
        Some(_) => {
            let (first, last) = slots_of(new.tree).into_inner();
            Err(KeyError::OtherBottomRoot { first, last }.into())
        }
    }
}

pub fn roots(database: &Connection) -> Result<Vec<BottomRoot>, Fault> {
    read(database, 0..=u32::MAX)
}

/// For a journal that takes over the signatures of `source`, and so may repeat them.
pub fn copy_rhos(source: &Connection, destination: &Connection) -> Result<(), Fault> {
    if has_tables(source)? {
        for row in source.prepare("SELECT * FROM rhos")?.query_map([], |row| row.try_into())? {
            let (slot, rho) = row?;
            add_rho(destination, slot, rho)?;
        }
    }
    Ok(())
}

pub fn add_roots(database: &Connection, roots: &[BottomRoot]) -> Result<(), Fault> {
    for BottomRoot { tree, root, rho } in roots {
        if !has_tables(database)? {
            database.execute_batch(VERSION_3)?;
        }
        let sql = "INSERT INTO bottom_roots VALUES (?, ?, ?)";
        database.prepare_cached(sql)?.execute(params![tree, root, rho])?;
    }
    Ok(())
}

fn add_rho(database: &Connection, slot: u32, rho: Word) -> Result<(), Fault> {
    let sql = "INSERT OR IGNORE INTO rhos VALUES (?, ?)";
    Ok(database.prepare_cached(sql)?.execute(params![slot, rho]).map(drop)?)
}

fn read(database: &Connection, trees: RangeInclusive<u32>) -> Result<Vec<BottomRoot>, Fault> {
    if !has_tables(database)? {
        return Ok(Vec::new());
    }
    let one =
        |row: &Row<'_>| Ok(BottomRoot { tree: row.get(0)?, root: row.get(1)?, rho: row.get(2)? });
    let mut statement =
        database.prepare_cached("SELECT * FROM bottom_roots WHERE tree BETWEEN ? AND ?")?;
    Ok(statement.query_map([trees.start(), trees.end()], one)?.collect::<Result<_, _>>()?)
}

fn has_tables(database: &Connection) -> Result<bool, Fault> {
    Ok(database::version(database)? >= 3)
}
