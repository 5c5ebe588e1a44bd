//! `hq-signer import`, `export` and `recover`.

use std::num::ParseIntError;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use hq_console::Failure;
use hq_keys::{KeyError, KeyFolder, LastUsed, LeanRole, Signer, WHOLE_RANGE};
use hq_scheme::Kind;

use crate::common::{failure, open_key, progress};
use crate::inspect::Report;
use crate::password::{PasswordArgs, read_secret};

#[derive(clap::Args)]
pub struct Import {
    /// A folder that `export` wrote, or a file (`-`: standard input) with the lean chain's secret
    /// key: the 32-byte seed of a keccak key or the SSZ of a lean one, as bytes, hex or leanSpec's JSON
    source: PathBuf,
    /// The new key folder
    #[arg(long, value_name = "KEY")]
    out: PathBuf,
    /// Required for the chain's key: the highest slot that any copy of it may have signed at, or `none`
    #[arg(long, value_name = "SLOT")]
    last_used_slot: Option<Last>,
    /// Which key of a validator's JSON: attestation or proposal [default: attestation]
    #[arg(long)]
    role: Option<LeanRole>,
    #[command(flatten)]
    password: PasswordArgs,
    #[command(flatten)]
    report: Report,
}

#[derive(clap::Args)]
pub struct Export {
    /// The key folder, which loses what is exported
    #[arg(long)]
    key: PathBuf,
    /// The new folder, which has the same password and signs nothing until it is imported
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Move only these unused slots (BPQS: indices), both ends included; the key keeps the rest
    #[arg(long, value_name = "FIRST-LAST", value_parser = range)]
    range: Option<RangeInclusive<u32>>,
    #[command(flatten)]
    password: PasswordArgs,
    #[command(flatten)]
    report: Report,
}

#[derive(clap::Args)]
pub struct Recover {
    /// The key folder; keystore.json is all that it needs to hold
    #[arg(long)]
    key: PathBuf,
    /// The highest slot that the key may ever have signed at, on any machine, or `none`
    #[arg(long, value_name = "SLOT")]
    last_used_slot: Last,
    /// Required for BPQS: the highest index, from 0, that may have signed, or `none`
    #[arg(long, value_name = "INDEX")]
    last_used_index: Option<Last>,
    /// This folder's part of the key, or `all`; required without a current journal or mark
    #[arg(long, value_name = "FIRST-LAST|all", value_parser = range_or_all)]
    range: Option<RangeInclusive<u32>>,
    #[command(flatten)]
    password: PasswordArgs,
    #[command(flatten)]
    report: Report,
}

impl Import {
    pub fn run(self) -> Result<(), Failure> {
        let typed = hq_scheme::decode_hex(&self.source.to_string_lossy());
        if typed.is_ok_and(|bytes| bytes.len() == 32) && !self.source.exists() {
            return Err(Failure::cannot_run(
                "no file has that name. If it is the seed, other users and the shell's history may \
                 have seen it; give a seed only in a file, or on standard input with `-`",
            ));
        }
        match (self.source.is_dir(), self.last_used_slot) {
            (true, None) if self.role.is_none() => {
                let signer = self.password.open(&self.source)?.import(&self.out);
                self.report.print(signer.map_err(failure)?.folder())
            }
            (true, _) => Err(Failure::cannot_run(
                "a key folder brings its own journal and has one key; drop --last-used-slot and --role",
            )),
            (false, _) if self.source.ends_with("keystore.json") => {
                Err(failure(KeyError::BareKeystore))
            }
            (false, None) => Err(Failure::cannot_run(
                "the lean chain's key does not record what it has signed; give --last-used-slot \
                 with the highest slot that any copy may have signed at, or `none`",
            )),
            (false, Some(Last(slot))) => {
                let file = read_secret(&self.source, Signer::MAX_LEAN_KEY_BYTES)?;
                let password = self.password.choose()?;
                let signer = Signer::import_lean_role(
                    &self.out,
                    &file,
                    self.role,
                    slot,
                    &password,
                    progress(),
                );
                self.report.print(signer.map_err(failure)?.folder())?;
                hq_console::warn(
                    "the imported secret can still sign; stop what uses it, and delete every copy",
                );
                Ok(())
            }
        }
    }
}

impl Export {
    pub fn run(self) -> Result<(), Failure> {
        self.password.open(&self.key)?.export(&self.out, self.range).map_err(failure)?;
        self.report.print(&KeyFolder::open(&self.out).map_err(failure)?)?;
        hq_console::note(
            "carry the export to where it will sign, and run `hq-signer import` on it there",
        );
        Ok(())
    }
}

impl Recover {
    pub fn run(self) -> Result<(), Failure> {
        let key = open_key(&self.key)?;
        if (key.kind() == Kind::Bpqs) != self.last_used_index.is_some() {
            return Err(Failure::cannot_run(
                "give --last-used-index for a bpqs key, and only then",
            ));
        }
        let index = self.last_used_index.and_then(|last| last.0);
        let mut signer = self.password.unlock(key)?;
        signer
            .recover(LastUsed { slot: self.last_used_slot.0, index }, self.range)
            .map_err(failure)?;
        self.report.print(signer.folder())
    }
}

/// A number, or `none`.
#[derive(Clone, Copy)]
pub struct Last(pub Option<u32>);

impl FromStr for Last {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        (!text.eq_ignore_ascii_case("none")).then(|| text.parse()).transpose().map(Self)
    }
}

fn range(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let ends = text.split_once('-').and_then(|(a, b)| a.parse().ok().zip(b.parse().ok()));
    let range = ends.map(|(first, last)| first..=last).filter(|range| !range.is_empty());
    range.ok_or("expected two numbers in rising order, such as 1000-1999")
}

fn range_or_all(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    if text.eq_ignore_ascii_case("all") { Ok(WHOLE_RANGE) } else { range(text) }
}
