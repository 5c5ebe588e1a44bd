//! The jobs that may have crashed the service. A job is entered before it starts, so that it is
//! still here if the process dies.

use rusqlite::{Connection, OptionalExtension, Result, params};

use super::proofs::ProofSubject;

/// What was known against a job before it started.
#[derive(Clone, Copy)]
pub struct Suspicion {
    /// How often the service has died during it.
    pub crashes: u32,
    /// Whether one of its size or less is under suspicion.
    pub like_a_suspect: bool,
}

pub fn enter(db: &Connection, subject: ProofSubject, signatures: usize) -> Result<Suspicion> {
    let ((slot, message), signatures) = (subject.key(), signatures as i64);
    let crashes = db
        .prepare_cached("SELECT crashes FROM suspects WHERE slot = ? AND message = ?")?
        .query_row(subject.key(), |row| row.get(0))
        .optional()?
        .unwrap_or(0);
    let like_a_suspect =
        db.prepare_cached("SELECT 1 FROM suspects WHERE signatures <= ?")?.exists([signatures])?;
    db.prepare_cached("INSERT OR REPLACE INTO suspects VALUES (?, ?, ?, ?)")?.execute(params![
        slot,
        message,
        crashes + 1,
        signatures
    ])?;
    Ok(Suspicion { crashes, like_a_suspect })
}

/// The service has outlived the job. Unless it was `harmless`, it and its like stay suspect.
pub fn leave(
    db: &Connection,
    subject: ProofSubject,
    before: Suspicion,
    harmless: bool,
) -> Result<()> {
    let (slot, message) = subject.key();
    if harmless && before.crashes == 0 {
        let sql = "DELETE FROM suspects WHERE slot = ? AND message = ?";
        return db.prepare_cached(sql)?.execute(subject.key()).map(drop);
    }
    let sql = "UPDATE suspects SET crashes = ?3, signatures = iif(?4, NULL, signatures)
               WHERE slot = ?1 AND message = ?2";
    db.execute(sql, params![slot, message, before.crashes.max(1), harmless]).map(drop)
}
