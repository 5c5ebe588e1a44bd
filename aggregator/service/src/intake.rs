//! Takes every waiting submission at once: one batch to verify, one commit to wait for.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::Receiver;
use std::time::Instant;

use hq_circuits::{Claim, CommitteeId, Record, SignatureLine, parse_signatures};
use hq_prover::{SkipReason, Vote};
use rusqlite::Connection;
use serde::Serialize;
use tokio::sync::oneshot;

use crate::committees::Sitting;
use crate::http::{ApiError, Upload};
use crate::metrics::count;
use crate::proving::Offer;
use crate::service::Shared;
use crate::shares::Shares;
use crate::standby::Standby;
use crate::store;
use crate::store::votes::{self, Ballot, MESSAGES_PER_MEMBER, Standing};
use crate::{lean, now_ms};

/// The most submissions that wait for the intake thread.
pub const MAX_WAITING: usize = 1024;
/// More than fit in a request, unless they are no signatures.
const MAX_RECORDS: usize = 8192;

#[derive(Clone, Copy)]
pub enum Format {
    SignatureLines,
    AttestationsJson,
    AttestationsSsz,
}

pub struct Submission {
    pub format: Format,
    pub body: Upload,
    pub reply: oneshot::Sender<Result<Receipt, ApiError>>,
}

#[derive(Default, Serialize)]
pub struct Receipt {
    pub accepted: usize,
    pub duplicate: usize,
    rejected: Vec<Rejected>,
}

#[derive(Serialize)]
struct Rejected {
    line: usize,
    reason: String,
}

/// A submission of the batch, and a line of it.
type Place = (usize, usize);

/// A valid vote, with the committee that it was checked against.
struct Checked {
    place: Place,
    vote: Vote,
    committee: CommitteeId,
}

/// What became of a valid vote.
enum Outcome {
    Stored(Standing),
    NoShare,
    CommitteeChanged,
}

struct Batch<'a> {
    shared: &'a Shared,
    receipts: Vec<Receipt>,
}

pub fn run(shared: &Shared, inbox: &Receiver<Submission>) {
    let (pool, mut standby) = (&shared.checkers, Standby::default());
    while let Ok(first) = inbox.recv() {
        let mut waiting = [first].into_iter().chain(inbox.try_iter());
        let mut batch = Batch { shared, receipts: Vec::new() };
        let (mut taken, mut lines, mut records_seen) = (Vec::new(), Vec::new(), 0);
        while records_seen < MAX_RECORDS
            && let Some(submission) = waiting.next()
        {
            match pool.install(|| parse(submission.format, &submission.body.bytes)) {
                Ok(records) => {
                    records_seen += records.len();
                    batch.admit(records, &mut lines);
                    taken.push(submission);
                }
                Err(error) => drop(submission.reply.send(Err(error))),
            }
        }
        let outcome = pool
            .install(|| batch.verify(lines))
            .and_then(|valid| batch.store(&valid, &mut standby));
        let outcome = outcome.map_err(ApiError::from);
        for (submission, receipt) in taken.into_iter().zip(batch.receipts) {
            // A client that has left needs no answer.
            let _ = submission.reply.send(outcome.clone().map(|()| receipt.closed(shared)));
        }
    }
}

fn parse(format: Format, body: &[u8]) -> Result<Vec<Record<SignatureLine>>, ApiError> {
    let records = match format {
        Format::SignatureLines => parse_signatures(body),
        Format::AttestationsJson => lean::attestations_from_json(body),
        Format::AttestationsSsz => {
            lean::attestations_from_ssz(body).map_err(ApiError::malformed)?
        }
    };
    if records.iter().all(|record| record.value.as_ref().is_err_and(|bad| !bad.is_object())) {
        let first =
            records.first().and_then(|record| Some((record.line, record.value.as_ref().err()?)));
        let cause = first.map(|(line, bad)| format!("; line {line}: {bad}")).unwrap_or_default();
        return Err(ApiError::malformed(format!("the body holds no signature{cause}")));
    }
    if records.len() > MAX_RECORDS {
        return Err(ApiError::too_large(format!("a request holds at most {MAX_RECORDS} records")));
    }
    Ok(records)
}

impl Batch<'_> {
    /// Opens a receipt, and passes on the lines that are readable and timely.
    fn admit(
        &mut self,
        records: Vec<Record<SignatureLine>>,
        lines: &mut Vec<(Place, SignatureLine)>,
    ) {
        let (submission, config, now) = (self.receipts.len(), &self.shared.config, now_ms());
        self.receipts.push(Receipt::default());
        for Record { line, value } in records {
            let timely = value.map_err(|bad| bad.to_string()).and_then(|signature| {
                config
                    .clock
                    .map_or(Ok(()), |clock| clock.admit(signature.slot, now, config.late_slots))?;
                Ok(signature)
            });
            match timely {
                Ok(signature) => lines.push(((submission, line), signature)),
                Err(reason) => self.reject((submission, line), reason),
            }
        }
    }

    fn verify(&mut self, mut lines: Vec<(Place, SignatureLine)>) -> store::Result<Vec<Checked>> {
        let Shared { store, metrics, .. } = self.shared;
        let mut valid = Vec::with_capacity(lines.len());
        lines.sort_by_key(|(_, line)| line.slot);
        // One committee at a time, the latest first.
        while let Some((_, last)) = lines.last() {
            let sitting = store.read(|db| self.shared.sitting(db, last.slot))?;
            let from = lines.partition_point(|(_, line)| line.slot < sitting.first_slot);
            let (places, group): (Vec<_>, Vec<_>) = lines.drain(from..).unzip();
            let (committee, started) = (sitting.committee.id(), Instant::now());
            let verdicts = hq_prover::check(&sitting.committee, group);
            let seconds_each = started.elapsed().as_secs_f64() / places.len() as f64;
            for (place, verdict) in places.into_iter().zip(verdicts) {
                if !matches!(verdict, Err(SkipReason::UnknownSigner(_))) {
                    metrics.signature_seconds.observe(seconds_each);
                    if verdict.is_ok() {
                        &metrics.signatures_valid
                    } else {
                        &metrics.signatures_invalid
                    }
                    .inc();
                }
                match verdict {
                    Ok(vote) => valid.push(Checked { place, vote, committee }),
                    Err(reason) => self.reject(place, reason.to_string()),
                }
            }
        }
        Ok(valid)
    }

    fn store(&mut self, valid: &[Checked], standby: &mut Standby) -> store::Result<()> {
        if valid.is_empty() {
            return Ok(());
        }
        let (outcomes, provable) =
            self.shared.store.write(|db| insert_all(self.shared, db, valid, standby))?;
        self.shared.offer(provable);
        for (Checked { place, vote, .. }, outcome) in valid.iter().zip(outcomes) {
            match outcome {
                Outcome::Stored(Standing::New) => self.receipts[place.0].accepted += 1,
                Outcome::Stored(Standing::Equivocation) => {
                    note_equivocation(self.shared, ballot(vote));
                    self.receipts[place.0].accepted += 1;
                }
                Outcome::Stored(Standing::Duplicate | Standing::Unsigned) => {
                    self.receipts[place.0].duplicate += 1
                }
                Outcome::Stored(Standing::TooManyMessages) => {
                    let reason = format!(
                        "the member has signed {MESSAGES_PER_MEMBER} other messages for this slot"
                    );
                    self.reject(*place, reason);
                }
                Outcome::NoShare => {
                    let reason =
                        "the member's share of the store is full of votes that have no quorum";
                    self.reject(*place, reason.into());
                }
                Outcome::CommitteeChanged => self
                    .reject(*place, "the slot's committee has just changed; submit again".into()),
            }
        }
        Ok(())
    }

    fn reject(&mut self, (submission, line): Place, reason: String) {
        self.receipts[submission].reject(line, reason);
    }
}

/// What became of each vote, and the claims that now need a proof.
fn insert_all(
    shared: &Shared,
    db: &Connection,
    valid: &[Checked],
    standby: &mut Standby,
) -> store::Result<(Vec<Outcome>, Vec<Offer>)> {
    let (mut outcomes, mut provable) = (Vec::with_capacity(valid.len()), Vec::new());
    for of_slot in valid.chunk_by(|a, b| (a.vote.slot, a.committee) == (b.vote.slot, b.committee)) {
        let slot = of_slot[0].vote.slot;
        let sitting = shared.sitting(db, slot)?;
        if sitting.committee.id() != of_slot[0].committee {
            outcomes.extend(of_slot.iter().map(|_| Outcome::CommitteeChanged));
            continue;
        }
        let shares = Shares::new(shared, db, &sitting);
        let mut signers = BTreeMap::<_, Vec<_>>::new();
        of_slot
            .iter()
            .for_each(|one| signers.entry(one.vote.message).or_default().push(one.vote.member));
        // Judged with all of the batch, so that a quorum that comes together needs no share.
        let (committee, mut backed) = (sitting.committee.id(), BTreeSet::new());
        for (message, members) in signers {
            let waiting = standby.signers((committee, slot, message));
            let claim = Claim::new(slot, message, members.into_iter().chain(waiting));
            if claim.map_or(Ok(false), |claim| would_be_backed(db, &shares, &sitting, &claim))? {
                backed.insert(message);
            }
        }
        let mut added = BTreeMap::<_, Vec<_>>::new();
        let mut store = |ballot: Ballot, signature: &[u8]| {
            let outcome =
                insert(db, &shares, ballot, signature, !backed.contains(&ballot.message))?;
            if matches!(outcome, Outcome::Stored(Standing::New | Standing::Equivocation)) {
                added.entry(ballot.message).or_default().push(ballot.member);
            }
            store::Result::Ok(outcome)
        };
        // Taken first, or a refused vote of this batch could replace one that was counted above.
        let waiting: Vec<_> = backed
            .iter()
            .map(|&message| (message, standby.take((committee, slot, message))))
            .collect();
        for Checked { vote, .. } in of_slot {
            let outcome = store(ballot(vote), &vote.signature)?;
            if matches!(outcome, Outcome::NoShare) {
                standby.add(committee, ballot(vote), &vote.signature, shares.now.uptime);
            }
            outcomes.push(outcome);
        }
        for (message, signatures) in waiting {
            for (member, signature) in signatures {
                let ballot = Ballot { slot, message, member };
                if let Outcome::Stored(Standing::Equivocation) = store(ballot, &signature)? {
                    note_equivocation(shared, ballot);
                }
            }
        }
        for (message, members) in added {
            provable.extend(Offer::of(&sitting, shares.support(slot, message, &members)?));
        }
    }
    Ok((outcomes, provable))
}

/// Whether the stored votes and the signers of `claim` together back it.
fn would_be_backed(
    db: &Connection,
    shares: &Shares<'_>,
    sitting: &Sitting,
    claim: &Claim,
) -> store::Result<bool> {
    let backed_with = |new: &[u32]| -> store::Result<bool> {
        Ok(sitting.backs(&shares.with(claim.slot(), *claim.message(), new)?))
    };
    // The first test may count a signer twice, and saves looking each one up.
    Ok(backed_with(claim.signers())?
        && backed_with(&votes::unknown_among(db, claim, claim.signers())?)?)
}

fn insert(
    db: &Connection,
    shares: &Shares<'_>,
    ballot: Ballot,
    signature: &[u8],
    open: bool,
) -> store::Result<Outcome> {
    let standing = votes::standing(db, ballot, MESSAGES_PER_MEMBER)?;
    match standing {
        Standing::New | Standing::Equivocation => {
            if open && !shares.afford_vote(ballot.member, signature)? {
                return Ok(Outcome::NoShare);
            }
            votes::insert(db, ballot, Some(signature), shares.now)?;
            if open {
                shares.hold(ballot, signature)?;
            }
        }
        // A signature is evidence that a proof is not, and may save a merge.
        Standing::Unsigned if !open || shares.hold_evidence(ballot, signature)? => {
            votes::add_signature(db, ballot, signature)?;
        }
        _ => {}
    }
    Ok(Outcome::Stored(standing))
}

const fn ballot(vote: &Vote) -> Ballot {
    Ballot { slot: vote.slot, message: vote.message, member: vote.member }
}

fn note_equivocation(shared: &Shared, vote: Ballot) {
    tracing::warn!(vote.slot, vote.member, "a member signed two messages for one slot");
    shared.metrics.equivocations.inc();
}

impl Receipt {
    pub fn reject(&mut self, line: usize, reason: String) {
        self.rejected.push(Rejected { line, reason });
    }

    fn closed(mut self, shared: &Shared) -> Self {
        count(&shared.metrics.votes, "accepted", self.accepted);
        count(&shared.metrics.votes, "duplicate", self.duplicate);
        count(&shared.metrics.votes, "rejected", self.rejected.len());
        self.rejected.sort_by_key(|rejected| rejected.line);
        self
    }
}
