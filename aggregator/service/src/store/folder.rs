//! What is recorded of the folder as a whole.

use rusqlite::{Connection, Result, params};

use crate::clock::SlotClock;

/// The settings that give the stored slots their meaning and their lifetime.
#[derive(Clone, Copy)]
pub struct Terms {
    pub clock: Option<SlotClock>,
    pub retain_ms: i64,
}

/// `None` until the first start of this version.
pub fn terms(db: &Connection) -> Result<Option<Terms>> {
    db.query_row("SELECT retain_ms, genesis_time, slot_ms FROM folder", [], |row| {
        let clock = Option::zip(row.get(1)?, row.get(2)?)
            .map(|(genesis_time, slot_ms)| SlotClock { genesis_time, slot_ms });
        Ok(row.get::<_, Option<i64>>(0)?.map(|retain_ms| Terms { clock, retain_ms }))
    })
}

pub fn set_terms(db: &Connection, Terms { clock, retain_ms }: Terms) -> Result<()> {
    let row = params![retain_ms, clock.map(|at| at.genesis_time), clock.map(|at| at.slot_ms)];
    db.execute("UPDATE folder SET retain_ms = ?, genesis_time = ?, slot_ms = ?", row).map(drop)
}

/// The latest uptime on record. A crash can only have made it too small.
pub fn uptime(db: &Connection) -> Result<i64> {
    let sql =
        "SELECT max(uptime, (SELECT coalesce(max(last_vote_uptime), 0) FROM slots)) FROM folder";
    db.query_row(sql, [], |row| row.get(0))
}

pub fn set_uptime(db: &Connection, uptime: i64) -> Result<()> {
    db.execute("UPDATE folder SET uptime = ?", [uptime]).map(drop)
}

/// The highest slot that has had a backed claim, even if it has since been pruned.
pub fn backed_slot(db: &Connection) -> Result<u32> {
    db.prepare_cached("SELECT backed_slot FROM folder")?.query_row([], |row| row.get(0))
}

pub fn raise_backed_slot(db: &Connection, slot: u32) -> Result<()> {
    let sql = "UPDATE folder SET backed_slot = ?1 WHERE backed_slot < ?1";
    db.prepare_cached(sql)?.execute([slot]).map(drop)
}

/// Whether it has never had a vote, nor a committee but the one named at the start.
pub fn is_unused(db: &Connection) -> Result<bool> {
    let sql = "SELECT NOT has_history AND NOT EXISTS (SELECT 1 FROM slots) FROM folder";
    db.query_row(sql, [], |row| row.get(0))
}

pub fn note_history(db: &Connection) -> Result<()> {
    db.execute("UPDATE folder SET has_history = 1 WHERE NOT has_history", []).map(drop)
}
