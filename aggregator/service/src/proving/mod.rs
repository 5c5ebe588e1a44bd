//! The prover's thread, and the desk where the other threads leave work for it.

mod apart;
mod attempt;
mod inputs;
mod job;
mod making;
mod memory;
mod queue;
mod speed;

use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use hq_circuits::Profile;
use rusqlite::Connection;

pub use self::apart::prove_piped_job;
pub use self::job::NewProof;
use self::queue::{Dropped, Job, Queue};
use crate::committees::Sitting;
use crate::metrics::count;
use crate::service::{Shared, lock};
use crate::shares::Shares;
use crate::store;
use crate::store::proofs::{self, Subject};
use crate::store::votes::{self, Tally};
use crate::{Config, Workers, now_ms};

/// Longer than a slot: between slots, the next proof needs the same memory again.
const IDLE_AFTER: Duration = Duration::from_secs(10);
/// The wall clock can jump, so no wait on it is long.
const LONGEST_WAIT_MS: i64 = 250;
const STORAGE_RETRY: Duration = Duration::from_secs(1);

pub struct Desk {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    queue: Queue,
    proving: Option<Subject>,
    enabled: bool,
    closed: bool,
    /// The database may hold work that the queue does not.
    look_for_work: bool,
}

/// What the prover is doing about a subject.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    Proving,
    Queued,
}

/// A claim that reaches the threshold.
pub struct Offer {
    tally: Tally,
    backed: bool,
}

impl Offer {
    pub fn of(sitting: &Sitting, tally: Tally) -> Option<Self> {
        sitting.qualifies(&tally).then(|| Self { tally, backed: sitting.backs(&tally) })
    }
}

enum Next {
    Prove(Job, Profile),
    LookForWork,
    Wait(Duration),
    Stop,
}

impl Desk {
    pub fn new(config: &Config) -> Self {
        let queue = Queue::new(config);
        let state =
            State { queue, proving: None, enabled: true, closed: false, look_for_work: true };
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }

    pub fn activity(&self, subject: Subject) -> Option<Activity> {
        let state = lock(&self.state);
        let proving = (state.proving == Some(subject)).then_some(Activity::Proving);
        proving.or(state.queue.contains(subject).then_some(Activity::Queued))
    }

    pub fn is_enabled(&self) -> bool {
        lock(&self.state).enabled
    }

    /// Lets the prover finish its proof, and start no other.
    pub fn close(&self) {
        lock(&self.state).closed = true;
        self.changed.notify_all();
    }
}

impl Shared {
    /// Queues claims that have new votes.
    pub fn offer(&self, offers: impl IntoIterator<Item = Offer>) {
        let now = now_ms();
        self.at_desk(|state| {
            for Offer { tally, backed } in offers {
                state.queue.offer(Job {
                    subject: Subject { slot: tally.slot, message: Some(tally.message) },
                    signatures: tally.signers,
                    gain: tally.weight.saturating_sub(tally.weight_proved).max(1),
                    backed,
                    first: tally.votes_proved == 0,
                    ready_at: now,
                });
            }
        });
    }

    /// Sees to one proof of all of a slot's claims that reach the threshold, if any does. Gives its
    /// subject, and the votes that it will have seen.
    pub fn request_slot(
        &self,
        db: &Connection,
        slot: u32,
    ) -> store::Result<Option<(Subject, usize)>> {
        let (sitting, tallies) = (self.sitting(db, slot)?, votes::tallies(db, slot)?);
        let offers = Vec::from_iter(tallies.into_iter().filter_map(|one| Offer::of(&sitting, one)));
        let signatures = offers.iter().map(|offer| offer.tally.signers).sum();
        // With one claim, its own proof is the slot's.
        let message = if let [only] = &offers[..] { Some(only.tally.message) } else { None };
        let subject = Subject { slot, message };
        if proofs::info(db, subject)?.map_or(0, |info| info.votes_seen) < signatures {
            if message.is_some() {
                self.offer(offers);
            } else {
                let (backed, ready_at) = (offers.iter().any(|offer| offer.backed), now_ms());
                let job = Job { subject, signatures, gain: 1, backed, first: false, ready_at };
                self.at_desk(|state| state.queue.offer(job));
            }
        }
        Ok((signatures > 0).then_some((subject, signatures)))
    }

    /// Turns proving on or off, and says which it was.
    pub fn set_enabled(&self, enabled: bool) -> bool {
        self.at_desk(|state| {
            self.metrics.is_aggregator.set(enabled.into());
            std::mem::replace(&mut state.enabled, enabled)
        })
    }

    fn at_desk<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = lock(&self.desk.state);
        let value = change(&mut state);
        self.account(&mut state);
        self.desk.changed.notify_all();
        value
    }

    fn account(&self, state: &mut State) {
        self.metrics.queue_depth.set(state.queue.len() as i64);
        for why in state.queue.dropped.drain(..) {
            // A quorum keeps its worth, so without a clock it is only put off until there is room.
            state.look_for_work |= self.config.clock.is_none();
            let reason = match why {
                Dropped::Stale => "stale",
                Dropped::Overflow => "overflow",
                Dropped::NoTime => "no_time",
            };
            count(&self.metrics.dropped, reason, 1);
            count(&self.metrics.skipped, if state.enabled { "other" } else { "not_aggregator" }, 1);
        }
    }
}

pub fn run(shared: &Shared, workers: Option<&Workers>) {
    let mut last_proof: Option<Instant> = None;
    loop {
        let mut state = lock(&shared.desk.state);
        let next = state.next(now_ms());
        shared.account(&mut state);
        match next {
            Next::Stop => return,
            Next::Wait(_) if last_proof.take_if(|at| at.elapsed() > IDLE_AFTER).is_some() => {
                drop(state);
                (shared.config.on_idle)();
            }
            Next::Wait(time) => {
                drop(
                    shared
                        .desk
                        .changed
                        .wait_timeout(state, time)
                        .unwrap_or_else(PoisonError::into_inner),
                );
            }
            Next::LookForWork => {
                drop(state);
                queue_unfinished(shared);
            }
            Next::Prove(job, profile) => {
                drop(state);
                let made = job::prove(shared, workers, &job, profile);
                shared.at_desk(|state| {
                    state.proving = None;
                    if let Some(NewProof { info, effort, .. }) = &made {
                        // Only a proof from signatures alone says what its size takes.
                        if effort.signatures == info.signer_count {
                            let ms = info.seconds * 1e3;
                            state.queue.speeds.record(profile, info.signer_count, ms);
                        }
                        // No profile makes a merged proof smaller.
                        let flat = effort.signatures > 0 && effort.merges == 0;
                        let profile = if flat { profile } else { shared.config.profile };
                        state.queue.finish(job, profile, now_ms());
                    }
                });
                if let Some(made) = made {
                    // Nobody may be listening.
                    let _ = shared.proofs.send(made);
                }
                last_proof = Some(Instant::now());
            }
        }
    }
}

impl State {
    fn next(&mut self, now: i64) -> Next {
        if self.closed {
            return Next::Stop;
        }
        self.queue.drop_stale(now);
        let mut wait = LONGEST_WAIT_MS;
        if self.enabled {
            if let Some((job, profile)) = self.queue.take(now) {
                self.proving = Some(job.subject);
                return Next::Prove(job, profile);
            }
            if std::mem::take(&mut self.look_for_work) {
                return Next::LookForWork;
            }
            wait = self.queue.next_ready().map_or(wait, |ready| wait.min(ready - now));
        }
        Next::Wait(Duration::from_millis(wait.unsigned_abs()))
    }
}

fn queue_unfinished(shared: &Shared) {
    // The store logs and counts a failure, and the next vote on a claim queues it again.
    let _ = shared.store.read(|db| {
        votes::each_unfinished(db, |tally| {
            let sitting = shared.sitting(db, tally.slot)?;
            let subject = Subject { slot: tally.slot, message: Some(tally.message) };
            if let Some(offer) = Offer::of(&sitting, tally)
                && Shares::new(shared, db, &sitting).afford_proof(subject, &tally)?
            {
                shared.offer([offer]);
            }
            Ok(())
        })
    });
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
