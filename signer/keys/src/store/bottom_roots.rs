//! The journal's record of what each top one-time key of a `keccak` key signs.
//!
//! A signature verifies whatever bottom root it holds. So only this record shows a second root, or
//! a second `rho`, either of which would be a second use of that one-time key.

use std::ops::RangeInclusive;
use std::path::Path;

use hq_suites::keccak::{HEIGHT, Word};
use rusqlite::{Connection, Row, params};

use super::KeyError;
use super::database::{self, Fault};

/// A journal gets this with its first root, so those of other suites stay at version 2.
const VERSION_3: &str = "
    CREATE TABLE bottom_roots (
        tree INTEGER PRIMARY KEY, root BLOB NOT NULL, rho BLOB NOT NULL
    ) STRICT;
    PRAGMA user_version = 3;";

/// All that decides the signature of top one-time key `tree`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BottomRoot {
    pub tree: u32,
    pub root: Word,
    pub rho: Word,
}

/// The slots of bottom tree number `tree`.
pub const fn slots_of(tree: u32) -> RangeInclusive<u32> {
    tree << HEIGHT..=tree << HEIGHT | ((1 << HEIGHT) - 1)
}

/// Records `new`, and says whether it was new. Fails if its tree has another record.
pub fn record(database: &Connection, new: &BottomRoot) -> Result<bool, Fault> {
    match read(database, new.tree..=new.tree)?.first() {
        None => add(database, &[*new]).map(|()| true),
        Some(recorded) if recorded == new => Ok(false),
        Some(_) => {
            let (first, last) = slots_of(new.tree).into_inner();
            Err(KeyError::OtherBottomRoot { first, last }.into())
        }
    }
}

pub fn all(database: &Connection) -> Result<Vec<BottomRoot>, Fault> {
    read(database, 0..=u32::MAX)
}

/// Those of the journal in `folder`, whether or not it may sign. It must be `keystore`'s.
pub fn of_folder(folder: &Path, keystore: &str) -> Result<Vec<BottomRoot>, KeyError> {
    database::read_own(folder, keystore, |database, _| all(database))
}

/// Where a tree has several, the first stays.
pub fn add(database: &Connection, roots: &[BottomRoot]) -> Result<(), Fault> {
    for BottomRoot { tree, root, rho } in roots {
        if !has_table(database)? {
            database.execute_batch(VERSION_3)?;
        }
        let sql = "INSERT OR IGNORE INTO bottom_roots VALUES (?, ?, ?)";
        database.prepare_cached(sql)?.execute(params![tree, root, rho])?;
    }
    Ok(())
}

fn read(database: &Connection, trees: RangeInclusive<u32>) -> Result<Vec<BottomRoot>, Fault> {
    if !has_table(database)? {
        return Ok(Vec::new());
    }
    let one =
        |row: &Row<'_>| Ok(BottomRoot { tree: row.get(0)?, root: row.get(1)?, rho: row.get(2)? });
    let mut statement =
        database.prepare_cached("SELECT * FROM bottom_roots WHERE tree BETWEEN ? AND ?")?;
    Ok(statement.query_map([trees.start(), trees.end()], one)?.collect::<Result<_, _>>()?)
}

fn has_table(database: &Connection) -> Result<bool, Fault> {
    Ok(database::version(database)? >= 3)
}
