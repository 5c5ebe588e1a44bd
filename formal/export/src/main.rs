//! Writes circuit 2's definitions as data, from the values that the verifier itself reads.

mod forms;
mod lean;
mod manual;
mod permutations;
mod trace;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Parser;
use hq_layered::whir::ProximityBound::{Current, Older};
use hq_layered::{Circuit, Shape};
use hq_suites::{KoalaSuite, Suite};

#[derive(Parser)]
enum Command {
    /// Writes `docs/circuit-2` and `formal/Formal/Generated`
    Definitions {
        /// The repository's root
        #[arg(default_value = ".")]
        root: PathBuf,
    },
    /// Prints each suite's and shape's proven bits, under the current bound and the older one
    Bits,
    /// Prints the prover's trace of some real signatures in each suite, as JSON
    Traces,
}

fn main() -> io::Result<()> {
    match Command::parse() {
        Command::Definitions { root } => write_definitions(&root),
        Command::Bits => print_bits(),
        Command::Traces => writeln!(io::stdout(), "{}", trace::samples()),
    }
}

fn print_bits() -> io::Result<()> {
    let mut out = io::stdout().lock();
    for &suite in KoalaSuite::ALL {
        for shape in Shape::all() {
            let circuit = Circuit::new(suite, shape);
            let [current, older] = [Current, Older].map(|bound| circuit.bits(bound));
            writeln!(out, "{} {shape} {current} {older}", Suite::from(suite))?;
        }
    }
    Ok(())
}

fn write_definitions(root: &Path) -> io::Result<()> {
    let (manual, proof) = (root.join("docs/circuit-2"), root.join("formal/Formal/Generated"));
    fs::create_dir_all(&manual)?;
    fs::create_dir_all(&proof)?;
    fs::write(manual.join("tables.json"), manual::tables())?;
    fs::write(manual.join("parameters.json"), manual::parameters())?;
    fs::write(manual.join("permutations.json"), manual::text(&permutations::all()))?;
    let write = |(name, text)| fs::write(proof.join(format!("{name}.lean")), text);
    lean::modules().into_iter().try_for_each(write)
}
