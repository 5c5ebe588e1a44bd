//! `hq-signer history`.

use std::fmt::Write;
use std::path::PathBuf;

use hq_console::Failure;
use hq_keys::{Recorded, Track};

use crate::common::AnyFolder;

#[derive(clap::Args)]
pub struct History {
    /// The key folder, or a party's
    #[arg(long)]
    key: PathBuf,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Listing {
    signatures: Vec<Recorded>,
}

impl History {
    pub fn run(self) -> Result<(), Failure> {
        let folder = AnyFolder::open(&self.key)?;
        self.print(folder.history()?)?;
        // What a stopped folder signed helps to recover it, and must not pass for the whole truth.
        folder.check()
    }

    fn print(&self, signatures: Vec<Recorded>) -> Result<(), Failure> {
        if self.json {
            return hq_console::print_json(&Listing { signatures });
        }
        if signatures.is_empty() {
            return hq_console::show("the journal has recorded no signature");
        }
        let mut table = format!("{:>10}  {:<66}  signed by", "slot", "message");
        for Recorded { slot, message, track, index, .. } in signatures {
            let number = if track == Track::Counter { format!(" {index}") } else { String::new() };
            write!(table, "\n{slot:>10}  {message}  {track}{number}")
                .expect("a string takes any text");
        }
        hq_console::show(table)
    }
}
