//! `hq-signer sample`.

use std::fmt::Write;
use std::path::PathBuf;

use hq_committee::{Committee, Member, SignatureLine};
use hq_console::{Failure, MessageArgs, count};
use hq_keys::{SampleKind, SampleMessage, SampleOptions};
use hq_scheme::{Message, Suite};
use serde_json::json;

use crate::trial::Trial;

#[derive(clap::Args)]
pub struct Sample {
    /// The folder for committee.json and signatures.jsonl
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace those two files even if they were not sampled
    #[arg(long)]
    force: bool,
    /// The size of the committee
    #[arg(long, value_name = "N")]
    members: usize,
    /// How many members sign, from the first [default: all]
    #[arg(long, value_name = "K")]
    signers: Option<usize>,
    /// poseidon2, lean, goldilocks or keccak
    #[arg(long, default_value_t)]
    suite: Suite,
    /// xmss, or in any suite but keccak, bpqs or mixed
    #[arg(long, default_value_t)]
    kind: SampleKind,
    /// The slot to sign at, from 0 to 15
    #[arg(long, default_value_t = 0)]
    slot: u32,
    #[command(flatten)]
    message: MessageArgs,
    /// Each signer signs a message of its own
    #[arg(long, conflicts_with = "subject")]
    distinct_messages: bool,
    /// Another number gives other keys
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

impl Sample {
    pub fn run(self) -> Result<(), Failure> {
        let mut options = SampleOptions::new(self.members);
        (options.suite, options.kind) = (self.suite, self.kind);
        (options.slot, options.seed) = (self.slot, self.seed);
        if let Some(signers) = self.signers {
            options = options.first_signers(signers);
        }
        if let Some(message) = self.message.optional()? {
            options.message = SampleMessage::Same(message);
        } else if self.distinct_messages {
            options.message = SampleMessage::Distinct;
        }
        options.check().map_err(Failure::cannot_run)?;
        let trial = Trial::new(&self.out, self.seed, self.force)?;
        let sample = hq_keys::sample(&options).map_err(Failure::cannot_run)?;

        let members = sample.members.into_iter().map(|(kind, key)| Member::new(key, kind));
        let committee =
            Committee::new(self.suite, members.collect()).map_err(Failure::cannot_run)?;
        let (signers, mut lines) = (sample.signatures.len(), String::new());
        for one in sample.signatures {
            let line =
                SignatureLine::by_member(one.member as u32, one.slot, one.message, one.bytes);
            writeln!(lines, "{line}").expect("a string takes any text");
        }
        trial.write(&committee, &lines)?;

        let message = match options.message {
            SampleMessage::Same(message) => Some(message),
            _ => None,
        };
        hq_console::note(format_args!(
            "wrote {} and {} to {}; anyone can compute these keys",
            count(self.members, "member"),
            count(signers, "signature"),
            self.out.display()
        ));
        report(&committee, signers, self.slot, message, self.json)
    }
}

/// `message` is `None` if each signer has its own.
pub fn report(
    committee: &Committee,
    signers: usize,
    slot: u32,
    message: Option<Message>,
    json: bool,
) -> Result<(), Failure> {
    let id = committee.id().to_string();
    if json {
        return hq_console::print_json(&json!({
            "committee_id": id, "members": committee.members().len(), "signers": signers,
            "slot": slot, "message": message,
        }));
    }
    let message = message.map_or("one for each signer".to_owned(), |message| message.to_string());
    hq_console::show(format_args!("committee {id}\nslot      {slot}\nmessage   {message}"))
}
