//! The folder that `sample` and `threshold demo` write, where they replace only what was sampled.
//!
//! A record beside the two files holds their hashes. Without one, a committee is a sample if its
//! keys can be computed again, and signatures are if that committee made them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use hq_committee::{Committee, Member, json, parse_signatures};
use hq_console::{Failure, FileKind, Output};
use hq_keys::{SampleKind, SampleOptions};
use hq_scheme::{Message, Signed, verify_batch};

const COMMITTEE: &str = "committee.json";
const SIGNATURES: &str = "signatures.jsonl";
const RECORD: &str = ".sampled";
const RECORD_HEADING: &str = "hashquorum sample v1\n";
/// Besides the one asked for, the seeds below this are tried on a committee that has no record.
const USUAL_SEEDS: u64 = 16;

pub struct Trial {
    committee: Output,
    signatures: Output,
    record: Output,
}

impl Trial {
    /// Fails if `folder` holds a committee or signatures that may be real.
    pub fn new(folder: &Path, seed: u64, force: bool) -> Result<Self, Failure> {
        let known = if force { Vec::new() } else { sampled_in(folder, seed) };
        let sampled = |name| {
            let known = known.clone();
            let is_known = move |file| Message::of_file(file).is_ok_and(|one| known.contains(&one));
            Output::in_folder(folder, name, FileKind::new("an earlier sample", is_known), force)
        };
        let record = FileKind::new("a sample's record", |file| recorded(file).is_some());
        Ok(Self {
            committee: sampled(COMMITTEE)?,
            signatures: sampled(SIGNATURES)?,
            record: Output::in_folder(folder, RECORD, record, force)?,
        })
    }

    pub fn write(&self, committee: &Committee, lines: &str) -> Result<(), Failure> {
        let (committee, mut record) = (committee.to_json(), RECORD_HEADING.to_owned());
        for (output, text) in [(&self.committee, &*committee), (&self.signatures, lines)] {
            output.write(text.as_bytes())?;
            record += &format!("{}\n", hash(text.as_bytes()));
        }
        self.record.write(record.as_bytes())
    }
}

/// The hashes of the files in `folder` that are known to be sampled.
fn sampled_in(folder: &Path, seed: u64) -> Vec<Message> {
    // Opening a pipe would wait for a writer.
    let open = |name| {
        let path = folder.join(name);
        path.is_file().then(|| File::open(path).ok())?
    };
    let read = |name| json::read_bounded(open(name)?).ok();
    let mut known = open(RECORD).and_then(recorded).unwrap_or_default();
    let Some(text) = read(COMMITTEE) else { return known };
    let signatures = read(SIGNATURES).unwrap_or_default();
    let (of_committee, of_signatures) = (hash(&text), hash(&signatures));
    if known.contains(&of_committee) && known.contains(&of_signatures) {
        return known;
    }
    if let Ok((committee, _)) = Committee::from_json(&text)
        && (known.contains(&of_committee)
            || committee.to_json().as_bytes() == text && can_be_computed(&committee, seed))
    {
        known.push(of_committee);
        known.extend(are_signed_by(&committee, &signatures).then_some(of_signatures));
    }
    known
}

fn recorded(file: File) -> Option<Vec<Message>> {
    let text = std::io::read_to_string(file.take(1 << 10)).ok()?;
    text.strip_prefix(RECORD_HEADING)?.lines().map(|line| line.parse().ok()).collect()
}

fn hash(bytes: &[u8]) -> Message {
    Message::of_file(bytes).expect("memory can be read")
}

fn can_be_computed(committee: &Committee, seed: u64) -> bool {
    let members = committee.members();
    let begins_like = |count, kind, seed| {
        let mut options = SampleOptions::new(count).first_signers(0);
        (options.suite, options.kind, options.seed) = (committee.suite(), kind, seed);
        hq_keys::sample(&options).is_ok_and(|sample| {
            let mut pairs = sample.members.into_iter().zip(members);
            pairs.all(|((kind, key), member)| Member::new(key, kind) == *member)
        })
    };
    // Two members tell the seed and the kinds, so a real committee is refused quickly.
    [seed].into_iter().chain(0..USUAL_SEEDS).any(|seed| {
        let mut kinds = SampleKind::ALL.iter().copied();
        kinds.any(|kind| begins_like(2, kind, seed) && begins_like(members.len(), kind, seed))
    })
}

fn are_signed_by(committee: &Committee, text: &[u8]) -> bool {
    let records = parse_signatures(text);
    let signed = records.iter().map(|record| {
        let line = record.value.as_ref().ok()?;
        let member = &committee.members()[committee.signer_of(line).ok()? as usize];
        let (kind, key, slot) = (member.kind, &member.public_key, line.slot);
        Some(Signed { kind, key, slot, message: &line.message, signature: &line.signature })
    });
    let signed: Option<Vec<_>> = signed.collect();
    signed.is_some_and(|all| verify_batch(committee.suite(), &all).iter().all(Result::is_ok))
}
