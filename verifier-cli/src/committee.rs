//! `hq-verify committee`.

use std::path::PathBuf;

use hq_circuits::{CommitteeId, Member, Suite};
use hq_console::{Failure, count, quoted, show};

#[derive(clap::Args)]
pub struct Args {
    /// The committee.json (`-`: standard input)
    #[arg(value_name = "FILE")]
    committee: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Contents<'a> {
    committee_id: CommitteeId,
    suite: Suite,
    total_weight: String,
    members: &'a [Member],
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let committee = hq_console::load_committee(&args.committee)?;
    let (committee_id, suite, members) = (committee.id(), committee.suite(), committee.members());
    let total_weight = committee.total_weight().to_string();
    if args.json {
        return hq_console::print_json(&Contents { committee_id, suite, total_weight, members });
    }
    show(format_args!("committee {committee_id}"))?;
    show(format_args!("{suite}, {}, total weight {total_weight}", count(members.len(), "member")))?;
    members.iter().enumerate().try_for_each(|(position, member)| {
        let Member { public_key, kind, weight, name, .. } = member;
        let name = name.as_ref().map(|name| format!(" {}", quoted(name))).unwrap_or_default();
        show(format_args!("{position}: {public_key} {kind}, weight {weight}{name}"))
    })
}
