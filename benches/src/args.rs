//! The command line.

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

pub const SUITES: [&str; 4] = ["poseidon2", "lean", "goldilocks", "keccak"];
pub const PROFILES: [&str; 3] = ["balanced", "fast", "small"];

/// Measures hashquorum's commands. By default: proof size and time by signature count.
#[derive(Parser)]
#[command(bin_name = "cargo benchmark")]
pub struct Args {
    /// What to measure
    #[arg(value_delimiter = ',', default_value = "curves")]
    pub parts: Vec<Part>,
    /// The folder for the tables, plots and JSON of curves, block and bpqs
    #[arg(long, value_name = "DIR", default_value = "target/benchmark")]
    pub out: PathBuf,
    /// Measure nothing: make the tables and plots from the JSON in --out
    #[arg(long)]
    pub redraw: bool,
    /// Runs of each command, each at another slot [default: 5, or fewer for a slow proof]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=16))]
    pub repeat: Option<u8>,
    /// Where hq-signer, hq-aggregator and hq-verify are [default: build them in release]
    #[arg(long, value_name = "DIR")]
    pub bin_dir: Option<PathBuf>,
    #[command(flatten)]
    pub curves: CurvesArgs,
    /// For builds: the rows to measure, separated by commas [default: all]
    #[arg(long, value_delimiter = ',')]
    pub rows: Vec<BuildsRow>,
    #[command(flatten)]
    pub rivals: Rivals,
    #[command(flatten)]
    pub workers: WorkersArgs,
    #[command(flatten)]
    pub signer: SignerArgs,
    /// For peers: the votes to share out over the ring, separated by commas
    #[arg(long, value_name = "N", value_delimiter = ',', default_value = "256,8192")]
    #[arg(value_parser = clap::value_parser!(u32).range(4..=1 << 20), help_heading = "Options of peers")]
    pub ring_votes: Vec<u32>,
    /// The folder that `benches/build-timers` has filled [default: build them in release]
    #[arg(long, value_name = "DIR", help_heading = "Options of bindings")]
    pub timers: Option<PathBuf>,
}

/// A comparison is left out if its program has no default and is not given.
#[derive(clap::Args)]
#[command(next_help_heading = "What to compare with")]
pub struct Rivals {
    /// leanMultisig's binary, for curves and merge; it takes 11 GiB
    #[arg(long, value_name = "FILE", env = "HQ_PEER_BIN")]
    pub peer_bin: Option<PathBuf>,
    /// The most signatures to ask the peer for
    #[arg(long, value_name = "N", default_value_t = 1024)]
    pub peer_limit: usize,
    /// For builds and deadline: where another build's three commands are
    #[arg(long, value_name = "DIR", required_if_eq("parts", "builds"))]
    pub other_bin_dir: Option<PathBuf>,
    /// For lamport: the binary of Winterfell's examples, built with the feature `concurrent`
    #[arg(long, value_name = "FILE", env = "HQ_WINTERFELL_BIN")]
    pub winterfell_bin: Option<PathBuf>,
    /// For leanvm: a Python that has the package `py-lean-pq`
    #[arg(long, value_name = "FILE", env = "HQ_LEANVM_PYTHON", default_value = "python3")]
    pub leanvm_python: PathBuf,
    /// For leanvm: the signature counts, separated by commas
    #[arg(long, value_name = "N", value_delimiter = ',', default_value = "128,1024")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1024))]
    pub leanvm_counts: Vec<u32>,
    /// Seconds for a scheme to make keys and sign; a slower one's block repeats its signers
    #[cfg(feature = "evidence")]
    #[arg(long, value_name = "N", default_value_t = 6)]
    pub signing_seconds: u32,
}

/// In the order in which they run. Linux starts a child's peak memory at its parent's, so whatever
/// reports the memory of a command comes before this process holds many signatures.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Part {
    /// This build against the one in --other-bin-dir
    Builds,
    /// What committee size, claims and threads cost
    Ratios,
    /// The counts between the powers of two
    Ladder,
    /// `goldilocks` against Winterfell's own example
    Lamport,
    /// `keccak` against leanVM's Python package, which takes 7 GiB
    Leanvm,
    /// The service's intake, latency and memory
    Service,
    /// The largest committee that the service proves in 800 ms
    Deadline,
    /// Four aggregators in a ring: the delay until each serves a quorum, and the bytes sent
    Peers,
    /// Merging two proofs, and the size and verification of merged proofs
    Merge,
    /// Two single-threaded workers over one
    Workers,
    /// C, Python and WebAssembly against the Rust library
    Bindings,
    /// Proof size, time and memory by signature count
    Curves,
    /// Many keys in one request to `hq-signer serve`, against the library
    Signer,
    /// Four threshold services that sign while they prepare, lose one, and replace one
    Threshold,
    /// A block of 1,000 transactions, beside other schemes (needs the feature `evidence`)
    Block,
    /// BPQS's sizes, and its first signature with each hash (needs the feature `evidence`)
    Bpqs,
}

/// In the `poseidon2` suite and the `balanced` profile, with 1,024 signatures, unless stated.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum BuildsRow {
    /// Proving
    Balanced,
    /// Proving in `fast`, against the other build's `balanced`
    Fast,
    /// Proving in `small`
    Small,
    /// Proving 128 signatures
    #[value(name = "128")]
    Of128,
    /// Proving 16 signatures
    #[value(name = "16")]
    Of16,
    /// Verifying
    Verify,
    /// Merging two proofs of 775 signatures
    Merge,
    /// This build alone: 16,384 signatures over 1,024
    #[value(name = "16384")]
    Of16384,
    /// This build alone: one thread over two
    Threads,
    /// This build alone: `lean` over `poseidon2`
    Lean,
    /// This build alone: first BPQS signatures over XMSS ones
    Bpqs,
    /// This build alone: 1,000 claims of one signer over one claim of 1,000
    Claims,
    /// This build alone: the worst count between two powers of two
    Ladder,
}

#[derive(clap::Args)]
#[group(id = "curves")]
#[command(next_help_heading = "Options of curves")]
pub struct CurvesArgs {
    /// The suites to measure, also for deadline, separated by commas
    #[arg(long, value_delimiter = ',', value_parser = SUITES, default_value = SUITES[0])]
    pub suite: Vec<String>,
    /// The profiles to measure, separated by commas
    #[arg(long, value_delimiter = ',', value_parser = PROFILES, default_values = PROFILES)]
    pub profile: Vec<String>,
    /// The signature counts, separated by commas; a suite that cannot merge stops at its limit
    #[arg(long, value_name = "N", value_delimiter = ',')]
    #[arg(default_value = "1,4,16,64,128,256,1024,4096")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1 << 20))]
    pub counts: Vec<u32>,
    /// The time for the proofs; a point that would overrun it is left out
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub minutes: Option<u32>,
    /// Keep the points that are saved in --out, and measure only the missing ones
    #[arg(long, conflicts_with = "redraw")]
    pub resume: bool,
}

#[derive(clap::Args)]
#[group(id = "workers")]
#[command(next_help_heading = "Options of workers")]
pub struct WorkersArgs {
    /// The signatures to share out
    #[arg(long, value_name = "N", default_value_t = 32768)]
    pub worker_signatures: usize,
    /// The server to start on loopback; Debian's is in /usr/sbin
    #[arg(long, value_name = "FILE", env = "HQ_NATS_SERVER", default_value = "nats-server")]
    pub nats_server: PathBuf,
}

#[derive(clap::Args)]
#[group(id = "signer")]
#[command(next_help_heading = "Options of signer and threshold")]
pub struct SignerArgs {
    /// The keys in one request
    #[arg(long, value_name = "N", default_value_t = 256)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub signer_keys: u32,
    /// The slots that the threshold services sign while they prepare
    #[arg(long, value_name = "N", default_value_t = 500)]
    #[arg(value_parser = clap::value_parser!(u32).range(12..=4096))]
    pub threshold_slots: u32,
    /// The length of those slots
    #[arg(long, value_name = "MS", default_value_t = 50)]
    pub slot_ms: u16,
    /// The slots that each of those services keeps prepared
    #[arg(long, value_name = "N", default_value_t = 256)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1 << 14))]
    pub prepare_ahead: u32,
    /// A folder on a tmpfs
    #[arg(long, value_name = "DIR", default_value = "/dev/shm")]
    pub memory_dir: PathBuf,
    /// A folder on the disk to measure
    #[arg(long, value_name = "DIR", default_value = "target")]
    pub disk_dir: PathBuf,
}
