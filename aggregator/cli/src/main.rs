//! `hq-aggregator`: signatures in, one proof out.

mod backup;
mod limits;
mod making;
mod merge;
mod nats;
mod process;
mod prove;
mod report;
mod serve;
mod settings;
mod simulate;
mod worker;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Proving allocates and frees large buffers, whose pages the system allocator would fault in anew.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Turns a committee's signatures into one hashquorum proof.
#[derive(Parser)]
#[command(version = hq_console::version())]
#[command(after_help = "Exit status: 0 done, 1 refused, 2 could not run.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Prove the signatures in some files
    Prove(prove::Args),
    /// Merge proofs, and any signatures, into one proof (poseidon2 and lean)
    Merge(merge::MergeArgs),
    /// Take one claim of a proof out, as a proof of its own (poseidon2 and lean)
    Split(merge::SplitArgs),
    /// Take votes over HTTP and serve their proofs
    Serve(Box<serve::Args>),
    /// Copy a service's data into one file, even while it runs
    Backup(backup::Args),
    /// What `serve` runs for a job that may have crashed it
    #[command(name = serve::PROVE_JOB, hide = true)]
    ProveJob,
    /// Prove jobs for `prove --nats` and `serve --nats`
    Worker(worker::Args),
    /// Play a committee of sample keys against a running service, and report its latency
    Simulate(simulate::Args),
    #[command(flatten)]
    Manuals(hq_console::Manuals),
}

fn main() -> ExitCode {
    let command = hq_console::parse::<Cli>().command;
    let proves = !matches!(
        command,
        Command::Backup(_) | Command::ProveJob | Command::Simulate(_) | Command::Manuals(_)
    );
    if proves && hq_console::vector_instructions().is_none() {
        hq_console::warn(
            "this build has no vector instructions, and proves several times slower; \
             build it with RUSTFLAGS='-C target-cpu=native'",
        );
    }
    hq_console::exit(match command {
        Command::Prove(args) => prove::run(&args),
        Command::Merge(args) => merge::merge(&args),
        Command::Split(args) => merge::split(&args),
        Command::Worker(args) => worker::run(args),
        Command::Serve(args) => serve::run(*args),
        Command::Backup(args) => backup::run(&args),
        Command::ProveJob => serve::prove_job(),
        Command::Simulate(args) => simulate::run(&args),
        Command::Manuals(manuals) => manuals.run::<Cli>(),
    })
}
