//! The bytes that open claims count against their signers. `crate::shares` has the rules.

use hq_circuits::Message;
use rusqlite::{Connection, OptionalExtension, Result, params};

use super::votes::Ballot;

/// Bytes, by the share that they count against.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HeldBytes {
    /// Signatures that no proof stands for yet.
    pub loose: i64,
    /// Proofs, and the votes that they stand for.
    pub proved: i64,
}

pub fn of_holder(db: &Connection, holder: &[u8]) -> Result<HeldBytes> {
    let mut query = db.prepare_cached("SELECT loose, proved FROM holders WHERE holder = ?")?;
    let held =
        query.query_row([holder], |row| Ok(HeldBytes { loose: row.get(0)?, proved: row.get(1)? }));
    Ok(held.optional()?.unwrap_or_default())
}

/// Each member whom the claim counts against, with the loose bytes of its vote.
pub fn of_claim(db: &Connection, slot: u32, message: Message) -> Result<Vec<(u32, i64)>> {
    db.prepare_cached("SELECT member, loose FROM holds WHERE slot = ? AND message = ?")?
        .query_map(params![slot, message.as_bytes()], |row| Ok((row.get(0)?, row.get(1)?)))?
        .collect()
}

/// Adds to what `ballot` counts against `holder`. A negative number takes away.
pub fn add(db: &Connection, ballot: Ballot, holder: &[u8], more: HeldBytes) -> Result<()> {
    let Ballot { slot, message, member } = ballot;
    let sql = "INSERT INTO holds VALUES (?1, ?2, ?3, ?4, ?5, ?6)
               ON CONFLICT DO UPDATE SET loose = loose + ?5, proved = proved + ?6";
    let row = params![slot, message.as_bytes(), member, holder, more.loose, more.proved];
    db.prepare_cached(sql)?.execute(row).map(drop)
}

pub fn release_claim(db: &Connection, slot: u32, message: Message) -> Result<()> {
    let sql = "DELETE FROM holds WHERE slot = ? AND message = ?";
    db.prepare_cached(sql)?.execute(params![slot, message.as_bytes()]).map(drop)
}
