//! Measures the real commands, and prints Markdown: `cargo benchmark`.

mod args;
mod background;
mod bindings;
mod builds;
mod curves;
#[cfg(feature = "evidence")]
mod evidence;
mod failure;
mod figures;
mod lab;
mod lamport;
mod leanvm;
mod merge;
mod page;
mod peers;
mod plot;
mod ratios;
mod service;
mod signer;
mod workers;

use std::fs;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

use crate::args::{Args, Part};
use crate::curves::Curves;
use crate::failure::Result;
use crate::figures::Figures;
use crate::lab::Lab;

impl Part {
    fn is_saved(self) -> bool {
        matches!(self, Self::Curves | Self::Block | Self::Bpqs)
    }

    fn measure(self, lab: &Lab<'_>) -> Result<()> {
        match self {
            Self::Builds => builds::measure(lab),
            Self::Ratios => ratios::measure(lab),
            Self::Ladder => ratios::ladder(lab),
            Self::Lamport => lamport::compare(lab),
            Self::Leanvm => leanvm::measure(lab),
            Self::Service => service::measure(lab),
            Self::Deadline => service::deadline(lab),
            Self::Peers => peers::measure(lab),
            Self::Merge => merge::measure(lab),
            Self::Workers => workers::measure(lab),
            Self::Signer => signer::batch::measure(lab),
            Self::Threshold => signer::threshold::measure(lab),
            Self::Bindings => bindings::measure(lab),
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
