//! The best verified proof of each claim, and of each whole slot.

use hq_circuits::{Message, Profile};
use hq_prover::Proved;
use rusqlite::{Connection, OptionalExtension, Result, params};
use serde::Serialize;

use super::columns::{parsed, size};

/// What a proof is of: one message of a slot, or all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ProofSubject {
    pub slot: u32,
    pub message: Option<Message>,
}

/// All about a stored proof but its bytes.
#[derive(Clone, Debug, Serialize)]
pub struct ProofInfo {
    #[serde(skip)]
    pub votes_seen: usize,
    pub signer_count: usize,
    pub weight: String,
    pub profile: String,
    pub security_bits: f64,
    pub seconds: f64,
    pub first_proved_at_ms: i64,
    pub proof_bytes: usize,
}

impl ProofSubject {
    pub(super) fn key(&self) -> (u32, &[u8]) {
        (self.slot, self.message.as_ref().map_or(&[], |message| message.as_bytes()))
    }
}

pub fn info(db: &Connection, subject: ProofSubject) -> Result<Option<ProofInfo>> {
    let sql = "SELECT votes_seen, signers, weight, profile, security_bits, seconds, first_at, length(file)
               FROM proofs WHERE slot = ? AND message = ?";
    let mut query = db.prepare_cached(sql)?;
    let info = query.query_row(subject.key(), |row| {
        Ok(ProofInfo {
            votes_seen: size(row, 0)?,
            signer_count: size(row, 1)?,
            weight: parsed(row, 2)?,
            profile: parsed(row, 3)?,
            security_bits: row.get(4)?,
            seconds: row.get(5)?,
            first_proved_at_ms: row.get(6)?,
            proof_bytes: size(row, 7)?,
        })
    });
    info.optional()
}

pub fn file(db: &Connection, subject: ProofSubject) -> Result<Vec<u8>> {
    db.prepare_cached("SELECT file FROM proofs WHERE slot = ? AND message = ?")?
        .query_row(subject.key(), |row| row.get(0))
}

/// Each proof of `slot`, with its number of signers.
pub fn of_slot(db: &Connection, slot: u32) -> Result<Vec<(ProofSubject, usize)>> {
    db.prepare_cached("SELECT message, signers FROM proofs WHERE slot = ?")?
        .query_map([slot], |row| {
            let message = <[u8; 32]>::try_from(row.get_ref(0)?.as_bytes()?).ok().map(Message::from);
            Ok((ProofSubject { slot, message }, size(row, 1)?))
        })?
        .collect()
}

pub fn any_of_slot(db: &Connection, slot: u32) -> Result<bool> {
    db.prepare_cached("SELECT 1 FROM proofs WHERE slot = ?")?.exists([slot])
}

/// How a proof was made.
pub struct Making {
    pub votes_seen: usize,
    pub profile: Profile,
    pub seconds: f64,
}

/// Replaces the subject's proof. A claim never loses a vote, so a later proof is no worse.
/// Taking a [`Proved`] means that nothing unverified can be stored, and so served.
pub fn save(
    db: &Connection,
    subject: ProofSubject,
    proved: &Proved,
    making: &Making,
    now: i64,
) -> Result<ProofInfo> {
    let first_at = info(db, subject)?.map_or(now, |earlier| earlier.first_proved_at_ms);
    let signers: usize = proved.claims.iter().map(|one| one.claim.signers().len()).sum();
    let weight: u128 = proved.claims.iter().filter_map(|one| one.weight).sum();
    let (slot, message) = subject.key();
    db.prepare_cached("INSERT OR REPLACE INTO proofs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?
        .execute(params![
            slot,
            message,
            making.votes_seen as i64,
            signers as i64,
            weight.to_string(),
            making.profile.to_string(),
            proved.security_bits,
            making.seconds,
            first_at,
            proved.proof.to_bytes(),
        ])?;
    info(db, subject)?.ok_or(rusqlite::Error::QueryReturnedNoRows)
}
