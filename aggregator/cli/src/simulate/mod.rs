//! `hq-aggregator simulate`: plays a committee of sample keys against a running service.

mod client;
mod report;
mod voters;

use std::collections::VecDeque;
use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use hq_circuits::{Committee, Policy, Proof, Threshold};
use hq_console::{Failure, OrFail, print};
use hq_service::{SlotClock, now_ms};

use self::client::ServiceClient;
use self::report::{ProofReport, SimulationReport, SlotReport};
use self::voters::{Voters, Votes};
use crate::settings::read_token;

/// Each slot has a thread, so that a slow proof does not ease the load. This bounds them.
const SLOTS_IN_FLIGHT: usize = 64;

#[derive(clap::Args)]
pub struct Args {
    /// The service, which must be running a committee from `hq-signer sample`
    #[arg(long, default_value = "http://127.0.0.1:5052")]
    url: String,
    /// How many slots to play
    #[arg(long, value_name = "N", default_value = "8")]
    slots: NonZeroU32,
    /// The time between slots, if the service follows no chain
    #[arg(long, value_name = "MS", default_value_t = 1000)]
    slot_ms: u32,
    #[command(flatten)]
    behaviour: Behaviour,
    /// The seed that the committee was sampled with
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How long to wait for each slot's proof
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    wait: u8,
    /// The service's admin token, such as DATA/admin.token; needed to seat new keys every 16 slots
    #[arg(long, value_name = "FILE", env = "HQ_ADMIN_TOKEN_FILE")]
    token_file: Option<PathBuf>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
struct Behaviour {
    /// The chance that a member does not vote in a slot
    #[arg(long, value_name = "CHANCE", default_value = "10%", value_parser = chance)]
    absent: f64,
    /// The chance that a vote comes after the slot's first proof is due
    #[arg(long, value_name = "CHANCE", default_value = "5%", value_parser = chance)]
    late: f64,
    /// The chance that a member also signs a second message
    #[arg(long, value_name = "CHANCE", default_value = "1%", value_parser = chance)]
    double: f64,
    /// Split the committee over this many messages a slot, each of which needs a proof
    #[arg(long, value_name = "N", default_value = "1")]
    messages: NonZeroU16,
}

fn chance(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    let chance = number.trim().parse::<f64>().ok().map(|number| number / whole);
    chance
        .filter(|chance| (0.0..=1.0).contains(chance))
        .ok_or("a chance is from 0 to 1, or from 0% to 100%")
}

struct Simulation<'a> {
    args: &'a Args,
    client: ServiceClient,
    clock: Option<SlotClock>,
    threshold: Threshold,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let client = ServiceClient::new(&args.url, read_token(args.token_file.as_deref())?);
    let status = client.status()?;
    let threshold = status
        .threshold
        .as_deref()
        .unwrap_or("1")
        .parse()
        .or_cannot_run("the service's threshold")?;
    let simulation = Simulation { args, client, clock: status.clock, threshold };
    let unused = status.recent_slots.first().map_or(0, |slot| slot.saturating_add(1));
    let report = SimulationReport::new(simulation.play(unused)?, status.clock.is_some());
    if args.json { hq_console::print_json(&report) } else { print(&report) }?;
    if report.proved() == 0 { Err(Failure::refused("no slot was proved")) } else { Ok(()) }
}

impl Simulation<'_> {
    /// Plays from the first slot that is at least `unused` and, on a chain, still to come.
    fn play(&self, unused: u32) -> Result<Vec<SlotReport>, Failure> {
        let upcoming = || {
            self.clock
                .map_or(0, |clock| clock.slot_at(now_ms()) + 1)
                .clamp(unused.into(), u32::MAX.into()) as u32
        };
        let mut voters = self.recognise(upcoming())?;
        let (first, started) = (upcoming(), now_ms());
        let last = first.saturating_add(self.args.slots.get() - 1);
        if !voters.sign_at(last) && self.args.token_file.is_none() {
            return Err(Failure::cannot_run(format_args!(
                "slots {first} to {last} need new sample keys, and seating those needs the \
                 service's admin token; give --token-file DATA/admin.token"
            )));
        }
        let mut dice = fastrand::Rng::with_seed(self.args.seed);
        if !self.args.json {
            print(report::HEADING)?;
        }
        thread::scope(|scope| {
            let (mut playing, mut reports) = (VecDeque::new(), Vec::new());
            let finish = |slot: thread::ScopedJoinHandle<'_, _>| {
                slot.join().expect("a slot's thread panicked")
            };
            for slot in first..=last {
                if !voters.sign_at(slot) {
                    voters = Voters::at(slot, &voters.committee, self.args.seed).into();
                    self.client.seat(voters.first_slot, &voters.committee)?;
                }
                let votes = voters.vote(slot, &self.args.behaviour, &mut dice);
                let paced = started + i64::from(slot - first) * i64::from(self.args.slot_ms);
                sleep_until(self.clock.map_or(paced, |clock| clock.interval(slot.into(), 1)));
                let voters = voters.clone();
                playing.push_back(scope.spawn(move || self.play_slot(&voters.committee, &votes)));
                let crowded = playing.len() > SLOTS_IN_FLIGHT;
                if let Some(oldest) = playing.pop_front_if(|oldest| crowded || oldest.is_finished())
                {
                    reports.push(finish(oldest)?);
                }
            }
            reports.into_iter().map(Ok).chain(playing.into_iter().map(finish)).collect()
        })
    }

    /// Seating throw-away keys in a real service would hand it to anyone, so the committee that it
    /// has now must be one of ours.
    fn recognise(&self, slot: u32) -> Result<Arc<Voters>, Failure> {
        let (committee, first_slot) = self.client.committee(slot)?;
        let voters = Voters::at(first_slot, &committee, self.args.seed);
        if voters.committee.id() != committee.id() {
            return Err(Failure::cannot_run(format_args!(
                "the service's committee is not the XMSS one that `hq-signer sample --seed {}` makes",
                self.args.seed
            )));
        }
        Ok(voters.into())
    }

    fn play_slot(&self, committee: &Committee, votes: &Votes) -> Result<SlotReport, Failure> {
        let (slot, message, sent_at) = (votes.slot, votes.message, now_ms());
        let mut taken = self.client.submit(&votes.on_time)?;
        let intake_ms = now_ms() - sent_at;
        let (fetched, late) = thread::scope(|scope| {
            let late = scope.spawn(|| {
                let halfway = sent_at + i64::from(self.args.slot_ms / 2);
                sleep_until(self.clock.map_or(halfway, |clock| clock.deadline(slot)));
                self.client.submit(&votes.late)
            });
            let file = self.client.proof(slot, message, Duration::from_secs(self.args.wait.into()));
            ((file, now_ms()), late.join().expect("the late voters' thread panicked"))
        });
        taken += late?;
        let (file, fetched_at) = fetched;
        let proof = file?.map(|file| {
            Ok(ProofReport {
                signers: self.verified_signers(&file, committee, votes)?,
                bytes: file.len(),
                latency_ms: fetched_at
                    - self.clock.map_or(sent_at, |clock| clock.aggregation(slot)),
                spare_ms: self.clock.map(|clock| clock.deadline(slot) - fetched_at),
            })
        });
        let sent = votes.on_time.len() + votes.late.len();
        let report =
            SlotReport { slot, message, sent, taken, intake_ms, proof: proof.transpose()? };
        if !self.args.json {
            print(&report)?;
        }
        Ok(report)
    }

    fn verified_signers(
        &self,
        file: &[u8],
        committee: &Committee,
        votes: &Votes,
    ) -> Result<usize, Failure> {
        let policy = Policy::message(self.threshold, votes.message).at_slot(votes.slot);
        let verdict = Proof::from_bytes(file)
            .map_err(|malformed| hq_circuits::Rejection::from(malformed).into());
        match verdict.and_then(|proof| proof.verify(committee, &policy)) {
            Ok(accepted) => Ok(accepted.claims[0].claim.signers().len()),
            Err(error) => {
                Err(Failure::refused(format_args!("the proof of slot {}: {error}", votes.slot)))
            }
        }
    }
}

fn sleep_until(time: i64) {
    thread::sleep(Duration::from_millis((time - now_ms()).try_into().unwrap_or(0)));
}
