//! Measures the real commands, and prints Markdown: `cargo benchmark`.

mod curves;
#[cfg(feature = "evidence")]
mod evidence;
mod figures;
mod lab;
mod lamport;
mod merge;
mod page;
mod plot;
mod ratios;
mod service;
mod workers;

use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

use crate::curves::Curves;
use crate::figures::Figures;
use crate::lab::Lab;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Measures hashquorum's commands. By default: proof size and time by signature count.
#[derive(Parser)]
#[command(bin_name = "cargo benchmark")]
struct Args {
    /// What to measure
    #[arg(value_delimiter = ',', default_value = "curves")]
    parts: Vec<Part>,
    /// The folder for the tables, plots and JSON of curves, block and bpqs
    #[arg(long, value_name = "DIR", default_value = "target/benchmark")]
    out: PathBuf,
    /// Measure nothing: make the tables and plots from the JSON in --out
    #[arg(long)]
    redraw: bool,
    /// Runs of each command, each at another slot [default: 5, or fewer for a slow proof]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=16))]
    repeat: Option<u8>,
    /// Where hq-signer, hq-aggregator and hq-verify are [default: build them in release]
    #[arg(long, value_name = "DIR")]
    bin_dir: Option<PathBuf>,
    #[command(flatten)]
    curves: curves::Options,
    #[command(flatten)]
    rivals: Rivals,
    #[command(flatten)]
    workers: workers::Options,
}

/// Each comparison is left out unless its program is given.
#[derive(clap::Args)]
#[command(next_help_heading = "What to compare with")]
struct Rivals {
    /// leanMultisig's binary, for curves and merge; it takes 11 GiB
    #[arg(long, value_name = "FILE", env = "HQ_PEER_BIN")]
    peer_bin: Option<PathBuf>,
    /// The most signatures to ask the peer for
    #[arg(long, value_name = "N", default_value_t = 1024)]
    peer_limit: usize,
    /// For ratios: proves 1,024 signatures' hashing with stock Plonky3, and prints `verify_ms`
    #[arg(long, value_name = "FILE", env = "HQ_FLOOR_BIN")]
    floor_bin: Option<PathBuf>,
    /// For lamport: the binary of Winterfell's examples, built with the feature `concurrent`
    #[arg(long, value_name = "FILE", env = "HQ_WINTERFELL_BIN")]
    winterfell_bin: Option<PathBuf>,
    /// Seconds for a scheme to make keys and sign; a slower one's block repeats its signers
    #[cfg(feature = "evidence")]
    #[arg(long, value_name = "N", default_value_t = 6)]
    signing_seconds: u32,
}

/// In the order in which they run. Linux starts a child's peak memory at its parent's, so whatever
/// reports the memory of a command comes before this process holds many signatures.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// What committee size, claims and threads cost
    Ratios,
    /// The counts between the powers of two
    Ladder,
    /// `goldilocks` against Winterfell's own example
    Lamport,
    /// The service's intake, latency and memory
    Service,
    /// The largest committee that the service proves in 800 ms
    Deadline,
    /// Merging two proofs, and the size and verification of merged proofs
    Merge,
    /// Two single-threaded workers over one
    Workers,
    /// Proof size, time and memory by signature count
    Curves,
    /// A block of 1,000 transactions, beside other schemes (needs the feature `evidence`)
    Block,
    /// BPQS's sizes, and its first signature with each hash (needs the feature `evidence`)
    Bpqs,
}

impl Part {
    fn is_saved(self) -> bool {
        matches!(self, Self::Curves | Self::Block | Self::Bpqs)
    }

    fn measure(self, lab: &Lab<'_>) -> Result<()> {
        match self {
            Self::Ratios => ratios::measure(lab),
            Self::Ladder => ratios::ladder(lab),
            Self::Lamport => lamport::compare(lab),
            Self::Service => service::measure(lab),
            Self::Deadline => service::deadline(lab),
            Self::Merge => merge::measure(lab),
            Self::Workers => workers::measure(lab),
            Self::Curves => curves::measure(lab)?.save(&lab.args.out),
            #[cfg(feature = "evidence")]
            Self::Block => evidence::block::measure(lab)?.save(&lab.args.out),
            #[cfg(feature = "evidence")]
            Self::Bpqs => evidence::bpqs::measure(lab)?.save(&lab.args.out),
            #[cfg(not(feature = "evidence"))]
            Self::Block | Self::Bpqs => Err(NEEDS_EVIDENCE.into()),
        }
    }

    /// Shows what the part saved. The others print as they measure.
    fn show(self, args: &Args) -> Result<()> {
        match self {
            Self::Curves => Curves::show(&args.out),
            #[cfg(feature = "evidence")]
            Self::Block => evidence::block::Block::show(&args.out),
            #[cfg(feature = "evidence")]
            Self::Bpqs => evidence::bpqs::Bpqs::show(&args.out),
            _ => Ok(()),
        }
    }
}

const NEEDS_EVIDENCE: &str = "block and bpqs need the other signature schemes: \
    run `cargo run --release -p hq-benches --features evidence -- block,bpqs`";

fn main() -> ExitCode {
    let outcome = run(&Args::parse()).inspect_err(|error| eprintln!("error: {error}"));
    if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn run(args: &Args) -> Result<()> {
    let parts = || Part::value_variants().iter().copied().filter(|part| args.parts.contains(part));
    if !cfg!(feature = "evidence") && parts().any(|part| matches!(part, Part::Block | Part::Bpqs)) {
        return Err(NEEDS_EVIDENCE.into());
    }
    if args.redraw {
        if !parts().all(Part::is_saved) {
            return Err("--redraw works only for curves, block and bpqs, which save JSON".into());
        }
        return parts().try_for_each(|part| part.show(args));
    }
    if parts().any(Part::is_saved) {
        // Before the build and the proofs, so that a bad folder costs no wait.
        let writable =
            fs::create_dir_all(&args.out).and_then(|()| tempfile::tempfile_in(&args.out));
        writable.map_err(|error| format!("cannot write in {}: {error}", args.out.display()))?;
    }
    let lab = Lab::new(args)?;
    if !parts().all(Part::is_saved) {
        println!("Measured with {}.", lab.describe()?);
    }
    parts().try_for_each(|part| part.measure(&lab).and_then(|()| part.show(args)))
}
