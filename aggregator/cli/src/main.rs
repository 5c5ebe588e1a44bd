//! `hq-aggregator`: signatures in, one proof out.

mod prove;
mod serve;
mod settings;
mod simulate;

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
    /// Take votes over HTTP and serve their proofs
    Serve(Box<serve::Args>),
    /// Play a committee of sample keys against a running service, and report its latency
    Simulate(simulate::Args),
}

fn main() -> ExitCode {
    hq_console::exit(match Cli::parse().command {
        Command::Prove(args) => prove::run(&args),
        Command::Serve(args) => serve::run(*args),
        Command::Simulate(args) => simulate::run(&args),
    })
}
