//! `hq-signer inspect`, and the same report for the commands that make or change a key folder.

use std::path::PathBuf;

use hq_console::Failure;
use hq_keys::parts::state::describe_runs;
use hq_keys::{KeyFolder, Status, Track};

use crate::common::{failure, open_key};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("which").required(true))]
pub struct Inspect {
    /// The key folder
    #[arg(long, value_name = "KEY", group = "which")]
    key: Option<PathBuf>,
    /// The same as --key
    #[arg(value_name = "KEY", group = "which")]
    folder: Option<PathBuf>,
    #[command(flatten)]
    report: Report,
}

#[derive(clap::Args)]
pub struct Report {
    /// Print the key's status as one JSON object
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub fn run(self) -> Result<(), Failure> {
        let folder = self.key.or(self.folder).unwrap_or_default();
        self.report.print(&open_key(&folder)?)
    }
}

impl Report {
    pub fn print(&self, key: &KeyFolder) -> Result<(), Failure> {
        let status = key.status().map_err(failure)?;
        status.warnings.iter().for_each(hq_console::warn);
        if self.json {
            return hq_console::print_json(&status);
        }
        let line = |(name, value): &(&str, String)| format!("{name:<16}{value}");
        hq_console::show(rows(&status).iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}

fn rows(status: &Status) -> Vec<(&'static str, String)> {
    let or_none = |value: Option<u32>| value.map_or("none".to_owned(), |value| value.to_string());
    let mut rows = vec![
        ("public key", status.public_key.to_string()),
        ("suite", status.suite.to_string()),
        ("kind", status.kind.to_string()),
    ];
    rows.extend(status.mode.map(|mode| ("mode", mode.to_string())));
    rows.extend(status.height.map(|height| ("height", height.to_string())));
    rows.extend(status.fallback.map(|fallback| ("fallback", fallback.to_string())));
    for range in &status.ranges {
        let free = describe_runs(&range.free);
        let name = if range.track == Track::Counter { "index range" } else { "slot range" };
        rows.push((name, format!("{}-{} (free here: {free})", range.first, range.last)));
    }
    rows.push(("used", status.used.to_string()));
    rows.push(("remaining", status.remaining.to_string()));
    rows.push(("last used slot", or_none(status.last_used_slot)));
    rows.extend(status.mode.map(|_| ("last used index", or_none(status.last_used_index))));
    if !status.active {
        rows.push((
            "cannot sign",
            "this is an export, or the key has left or not yet arrived".to_owned(),
        ));
    }
    rows
}
