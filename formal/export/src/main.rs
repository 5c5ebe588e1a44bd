//! Writes circuit 2's definitions as data, from the values that the verifier itself reads.

mod forms;
mod lean;
mod manual;
mod permutations;

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::Parser;

#[derive(Parser)]
enum Command {
    /// Writes `docs/circuit-2` and `formal/Formal/Tables.lean`
    Definitions {
        /// The repository's root
        #[arg(default_value = ".")]
        root: PathBuf,
    },
}

fn main() -> io::Result<()> {
    match Command::parse() {
        Command::Definitions { root } => write_definitions(&root),
    }
}

fn write_definitions(root: &Path) -> io::Result<()> {
    let (manual, proof) = (root.join("docs/circuit-2"), root.join("formal/Formal"));
    fs::create_dir_all(&manual)?;
    fs::create_dir_all(&proof)?;
    fs::write(manual.join("tables.json"), manual::tables())?;
    fs::write(manual.join("parameters.json"), manual::parameters())?;
    fs::write(manual.join("permutations.json"), manual::text(&permutations::all()))?;
    fs::write(proof.join("Tables.lean"), lean::tables())
}
