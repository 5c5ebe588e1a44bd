//! One job: load its votes, prove them, store the proof.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use hq_circuits::{Committee, CommitteeId, MAX_CLAIMS, MAX_SIGNATURES, Profile, SignatureLine};
use hq_prover::{Aggregator, ProveError, Proved, Stage};
use rusqlite::Connection;

use super::queue::Job;
use crate::committees::Sitting;
use crate::metrics::count;
use crate::now_ms;
use crate::service::Shared;
use crate::store::proofs::{self, Making, ProofInfo, Subject};
use crate::store::{self, committees, votes};

const STORAGE_RETRY: Duration = Duration::from_secs(1);

/// The event that announces a stored proof.
#[derive(Clone, Debug, serde::Serialize)]
pub struct NewProof {
    #[serde(flatten)]
    pub subject: Subject,
    pub committee_id: CommitteeId,
    #[serde(flatten)]
    pub info: ProofInfo,
}

struct Inputs {
    sitting: Arc<Sitting>,
    lines: Vec<SignatureLine>,
    votes_seen: usize,
}

/// `None` if the job was not needed after all, or failed.
pub fn prove(shared: &Shared, job: &Job, profile: Profile) -> Option<NewProof> {
    let (subject, started) = (job.subject, Instant::now());
    let Inputs { sitting, lines, votes_seen } =
        persistently(shared, || shared.store.read(|db| load(shared, db, job)))??;
    let proved = prove_most(shared, &sitting.committee, &lines, profile)
        .inspect_err(|error| {
            tracing::error!(subject.slot, %error, "no proof");
            count(&shared.metrics.dropped, "failed", 1);
            count(&shared.metrics.skipped, "other", 1);
        })
        .ok()?;

    let making = Making { votes_seen, profile, seconds: started.elapsed().as_secs_f64() };
    let (info, first_of_slot) =
        persistently(shared, || shared.store.write(|db| save(db, subject, &proved, &making)))??;
    let now = now_ms();
    shared.metrics.latency_seconds.observe((now - job.ready_at) as f64 / 1e3);
    if let Some(clock) = shared.config.clock.filter(|_| first_of_slot) {
        let on_time = info.first_proved_at_ms <= clock.deadline(subject.slot);
        count(&shared.metrics.deadlines, if on_time { "met" } else { "missed" }, 1);
    }
    let of = subject.message.map_or("all messages".into(), |message| message.to_string());
    tracing::info!(slot = subject.slot, %of, signers = info.signer_count, %profile, bytes = info.proof_bytes, ms = (info.seconds * 1e3) as u64, "proved");
    Some(NewProof { subject, committee_id: sitting.committee.id(), info })
}

fn load(shared: &Shared, db: &Connection, job: &Job) -> store::Result<Option<Inputs>> {
    let Subject { slot, message } = job.subject;
    let sitting = shared.sitting(db, slot)?;
    let mut tallies = match message {
        Some(message) => Vec::from_iter(votes::tally(db, slot, message)?),
        None => votes::tallies(db, slot)?,
    };
    tallies.retain(|tally| sitting.qualifies(tally));
    let votes_seen = tallies.iter().map(|tally| tally.signers).sum();
    let proved = proofs::info(db, job.subject)?.map_or(0, |info| info.votes_seen);
    if votes_seen == 0 || (votes_seen == proved && job.gain > 0) {
        return Ok(None);
    }

    // Past a STARK's limit, the best-supported claims and then the heaviest signers go in.
    let ranks: HashMap<_, _> =
        tallies.iter().take(MAX_CLAIMS).map(|tally| tally.message).zip(0..).collect();
    let mut chosen = votes::of_slot(db, slot)?;
    chosen.retain(|(_, message)| ranks.contains_key(message));

    chosen.sort_by_cached_key(|(member, message)| {
        (ranks[message], Reverse(sitting.committee.weight_of([*member])))
    });
    chosen.truncate(MAX_SIGNATURES);
    let lines = chosen.into_iter().map(|(member, message)| votes::load(db, slot, member, message));
    Ok(Some(Inputs { lines: lines.collect::<store::Result<_>>()?, sitting, votes_seen }))
}

/// Proves `lines` or, where they take more room than a STARK has, the first of them.
fn prove_most(
    shared: &Shared,
    committee: &Committee,
    mut lines: &[SignatureLine],
    profile: Profile,
) -> Result<Proved, ProveError> {
    loop {
        let mut aggregator = Aggregator::new(committee);
        // Checked once more, so that a signature which the disk has damaged costs only itself.
        for reason in aggregator.add(lines.to_vec()).into_iter().filter_map(Result::err) {
            tracing::error!(%reason, "a stored signature is no longer valid");
        }
        match measured(shared, &aggregator, profile) {
            Err(ProveError::TooMuchBpqs(_) | ProveError::TooManyHashes { .. }) => {
                lines = &lines[..lines.len() * 7 / 8]
            }
            outcome => return outcome,
        }
    }
}

fn measured(
    shared: &Shared,
    aggregator: &Aggregator<'_>,
    profile: Profile,
) -> Result<Proved, ProveError> {
    let (metrics, mut stage_began) = (&shared.metrics, Instant::now());
    let outcome = aggregator.prove_with_progress(profile, |stage| {
        if stage == Stage::Verifying {
            metrics.building_seconds.observe(stage_began.elapsed().as_secs_f64());
            metrics.proofs.inc();
            metrics.signatures_proved.inc_by(aggregator.signatures() as u64);
            stage_began = Instant::now();
        }
    });
    match &outcome {
        Ok(proved) => {
            metrics.verification_seconds.observe(stage_began.elapsed().as_secs_f64());
            metrics.proofs_valid.inc();
            metrics.proof_bytes.observe(proved.proof.size() as f64);
        }
        Err(ProveError::SelfCheck(_)) => metrics.proofs_invalid.inc(),
        Err(_) => {}
    }
    outcome
}

/// Also says whether it is the slot's first proof. `None`: the slot was pruned or given to another
/// committee meanwhile.
fn save(
    db: &Connection,
    subject: Subject,
    proved: &Proved,
    making: &Making,
) -> store::Result<Option<(ProofInfo, bool)>> {
    let slot = subject.slot;
    if committees::at(db, slot)?.1 != proved.proof.committee_id()
        || votes::slots(db, slot..=slot, 1)?.is_empty()
    {
        return Ok(None);
    }
    let first_of_slot = !proofs::any_of_slot(db, slot)?;
    Ok(Some((proofs::save(db, subject, proved, making, now_ms())?, first_of_slot)))
}

/// Waits out a full disk, where no other proof could be stored either. `None` on shutdown.
fn persistently<T>(shared: &Shared, attempt: impl Fn() -> store::Result<T>) -> Option<T> {
    loop {
        match attempt() {
            Ok(value) => return Some(value),
            Err(_) if *shared.stopping.borrow() => return None,
            Err(_) => thread::sleep(STORAGE_RETRY),
        }
    }
}
