//! Rounds, time and bytes of threshold signing and key generation, beside table 4 of "Towards
//! Threshold Hash-Based Signatures for Post-Quantum Distributed Validators" (Adomnicăi).
//!
//! `cargo bench -p hq-threshold`. Parties are threads, and every connection passes a proxy.
//! It fails if a target is missed.

mod link;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;
use std::{fs, thread};

use hq_keys::Password;
use hq_scheme::{Message, Suite};
use hq_threshold::testing::{PaperKey, Traffic, traffic};
use hq_threshold::{Cluster, Options, Party, PartyFolder, Plan, Protocol, loopback_address};
use tempfile::TempDir;

const RUNS: u32 = 10;
const KEYGEN_SLOTS: u64 = 1024;
const SUITES: [Suite; 2] = [Suite::Poseidon2, Suite::Lean];

struct Bench {
    folder: TempDir,
    cluster: Cluster,
    /// Where the parties, the dealer and the helper really listen.
    addresses: Vec<String>,
}

/// Means over the runs. Times are the slowest party's, and bytes are those of all links.
#[derive(Default)]
struct Cost {
    rounds: u32,
    online_rounds: u32,
    seconds: f64,
    online_seconds: f64,
    bytes: f64,
}

fn main() -> ExitCode {
    let (state_home, mut all_met) = (TempDir::new().unwrap(), true);
    hq_keys::set_state_home(&state_home);
    println!("15 ms of delay and 2 ms of jitter on each link; the mean of {RUNS} signatures\n");
    println!(
        "| Signature | Parties | Online rounds | Online time | All rounds | All time | All bytes |"
    );
    println!("|---|---|---|---|---|---|---|");
    println!(
        "| The paper's table 4, malicious Shamir | not stated | 86 | 1.54 s | | 2.23 s | 4.94 MB |"
    );
    for parties in [3, 4] {
        let bench = Bench::with_key(Protocol::Mpc, Suite::Poseidon2, parties, RUNS.into());
        let generate = |slot| {
            bench.each(|_, party, options| PaperKey::generate(party, slot, options).unwrap())
        };
        let keys: Vec<_> = (0..RUNS).map(generate).collect();
        let cost =
            bench.measure("The paper's shape, on demand", |at, party, slot, options, start| {
                let done = |traffic| (traffic, start.elapsed().as_secs_f64());
                keys[slot as usize][at].sign(party, &message(slot), options, done).unwrap()
            });
        let met = cost.online_rounds <= 86 && cost.seconds < 2.23 && cost.bytes < 4.94e6;
        all_met &= report_miss(met, "at most 86 online rounds, under 2.23 s and 4.94 MB");
    }
    let ways =
        [("on demand", Protocol::Mpc), ("prepared", Protocol::Mpc), ("dealer", Protocol::Dealer)];
    for (suite, (way, protocol)) in
        SUITES.into_iter().flat_map(|suite| ways.map(|way| (suite, way)))
    {
        let bench = Bench::with_key(protocol, suite, 4, RUNS.into());
        let cost = bench.measure(&format!("`{suite}`, {way}"), |_, party, slot, options, start| {
            options.on_demand = way == "on demand";
            let signed = party.sign(slot, &message(slot), options).unwrap();
            (traffic(&signed), start.elapsed().as_secs_f64())
        });
        let met = way != "prepared" || (cost.rounds <= 3 && cost.bytes <= 64e3);
        all_met &= report_miss(met, "at most 3 rounds and 64 KB");
    }

    println!("\nKey generation for {KEYGEN_SLOTS} slots by four parties, without delay\n");
    println!("| Key | Time | Time a slot | Bytes a slot | Stored a slot | More, if prepared |");
    println!("|---|---|---|---|---|---|");
    for (protocol, suite) in Protocol::ALL.iter().flat_map(|&way| SUITES.map(|suite| (way, suite)))
    {
        let (start, bytes) = (Instant::now(), link::BYTES.load(Relaxed));
        let bench = Bench::with_key(protocol, suite, 4, KEYGEN_SLOTS);
        let (seconds, slots) = (start.elapsed().as_secs_f64(), KEYGEN_SLOTS as f64);
        let bytes = size((link::BYTES.load(Relaxed) - bytes) as f64 / slots);
        let [leaves, prepared] = ["leaves", "prepared"]
            .map(|name| stored(&bench.path(0).join("key").join(name)) / slots);
        let storage = match protocol {
            Protocol::Dealer => {
                format!("{} at the helper |", size(bench.cluster.helper_bytes() as f64 / slots))
            }
            _ => format!("{} at each party | {}", size(leaves), size(prepared)),
        };
        let each = 1e3 * seconds / slots;
        println!("| `{suite}`, {protocol} | {seconds:.1} s | {each:.1} ms | {bytes} | {storage} |");
    }
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

impl Bench {
    fn with_key(protocol: Protocol, suite: Suite, parties: usize, slots: u64) -> Self {
        let folder = TempDir::new().unwrap();
        let addresses: Vec<_> = (0..parties + 2).map(|_| loopback_address().unwrap()).collect();
        let node = |at: usize| {
            let address = link::proxy(addresses[at].clone()).unwrap();
            PartyFolder::create(folder.path().join(at.to_string()), &address, &Password::none())
                .unwrap()
        };
        let (mut plan, dealt) =
            (Plan::new(protocol, (0..parties).map(node).collect()), protocol == Protocol::Dealer);
        (plan.suite, plan.slots) = (suite, slots);
        (plan.dealer, plan.helper) =
            (dealt.then(|| node(parties)), dealt.then(|| node(parties + 1)));
        let bench = Self { folder, cluster: Cluster::new(plan).unwrap(), addresses };
        let (cluster, store) = (&bench.cluster, &bench.folder.path().join("store"));
        thread::scope(|scope| {
            if dealt {
                let (mut dealer, options) = bench.node(parties);
                scope.spawn(move || dealer.deal(cluster, store, &options).unwrap());
            }
            let prepare = if dealt { 0 } else { slots };
            bench.each(|_, party, options| party.generate(cluster, prepare, options).unwrap());
        });
        if dealt {
            let (helper, options) = bench.node(parties + 1);
            let helper = helper.helper(cluster, store, &options).unwrap();
            thread::spawn(move || helper.serve());
        }
        bench
    }

    fn path(&self, at: usize) -> PathBuf {
        self.folder.path().join(at.to_string())
    }

    fn node(&self, at: usize) -> (Party, Options) {
        let mut options = Options::default();
        options.listen = Some(self.addresses[at].clone());
        (Party::open(self.path(at), &Password::none()).unwrap(), options)
    }

    fn each<T: Send>(&self, work: impl Fn(usize, &mut Party, &mut Options) -> T + Sync) -> Vec<T> {
        let run = &|at| {
            let (mut party, mut options) = self.node(at);
            work(at, &mut party, &mut options)
        };
        thread::scope(|scope| {
            let parties = 0..self.cluster.plan().parties.len();
            let threads: Vec<_> = parties.map(|at| scope.spawn(move || run(at))).collect();
            threads.into_iter().map(|thread| thread.join().unwrap()).collect()
        })
    }

    /// Times are from the request to the signature, with the journal and connecting.
    fn measure(
        &self,
        name: &str,
        sign: impl Fn(usize, &mut Party, u32, &mut Options, Instant) -> (Traffic, f64) + Sync,
    ) -> Cost {
        let (mut cost, before, runs) =
            (Cost::default(), link::BYTES.load(Relaxed), f64::from(RUNS));
        link::DELAYED.store(true, Relaxed);
        for slot in 0..RUNS {
            let start = Instant::now();
            let results = self.each(|at, party, options| sign(at, party, slot, options, start));
            let (traffic, seconds) =
                results.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
            cost.rounds = cost.rounds.max(traffic.rounds);
            cost.online_rounds = cost.online_rounds.max(traffic.rounds - traffic.offline_rounds);
            cost.seconds += seconds / runs;
            cost.online_seconds += (seconds - traffic.offline_seconds) / runs;
        }
        link::DELAYED.store(false, Relaxed);
        cost.bytes = (link::BYTES.load(Relaxed) - before) as f64 / runs;
        let Cost { rounds, online_rounds, seconds, online_seconds, bytes } = cost;
        let (parties, bytes) = (self.cluster.plan().parties.len(), size(bytes));
        println!(
            "| {name} | {parties} | {online_rounds} | {online_seconds:.2} s | {rounds} | {seconds:.2} s | {bytes} |"
        );
        cost
    }
}

fn message(slot: u32) -> Message {
    [slot as u8; 32].into()
}

fn report_miss(met: bool, target: &str) -> bool {
    if !met {
        println!("MISSED: {target}");
    }
    met
}

fn stored(folder: &Path) -> f64 {
    let files = fs::read_dir(folder).into_iter().flatten();
    files.map(|file| file.unwrap().metadata().unwrap().len() as f64).sum()
}

fn size(bytes: f64) -> String {
    match bytes {
        1e6.. => format!("{:.2} MB", bytes / 1e6),
        1e3.. => format!("{:.1} KB", bytes / 1e3),
        _ => format!("{bytes:.0} B"),
    }
}
