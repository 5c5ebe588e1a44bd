//! Proving and verifying in a sandbox, and inputs for both.

use hq_circuits::{Committee, Member, Message, SignatureLine, Suite};
use hq_keys::{SampleMessage, SampleOptions};
pub use hq_testkit::{Ran, in_repository};
use serde_json::Value;

/// The suites without recursion.
pub const UNMERGED: [Suite; 2] = [Suite::Goldilocks, Suite::Keccak];

pub struct Sandbox(hq_testkit::Sandbox);

impl Sandbox {
    pub fn new() -> Self {
        Self(hq_testkit::Sandbox::default())
    }

    /// Holds `committee.json`.
    pub fn with_committee(committee: &Committee) -> Self {
        let sandbox = Self::new();
        sandbox.write("committee.json", committee.to_json());
        sandbox
    }

    /// Proves for `committee.json` into `proof.bin`.
    #[track_caller]
    pub fn prove(&self, rest: &str, status: i32) -> Ran {
        self.run(
            &format!("hq-aggregator prove --committee committee.json --out proof.bin {rest}"),
            status,
        )
    }

    /// Proves `lines` for `committee.json` into the file `name`, and gives its bytes.
    #[track_caller]
    pub fn proof_of(&self, name: &str, lines: &[SignatureLine]) -> Vec<u8> {
        self.write("part.jsonl", jsonl(lines));
        self.run(
            &format!("hq-aggregator prove --committee committee.json --out {name} part.jsonl"),
            0,
        );
        self.read(name)
    }

    /// All that `hq-verify` accepts of `proof.bin`.
    #[track_caller]
    pub fn claims(&self) -> Value {
        self.verify("--threshold 1 --any-message --json", 0).json()["claims"].take()
    }

    /// Checks `proof.bin` against `committee.json`.
    #[track_caller]
    pub fn verify(&self, rest: &str, status: i32) -> Ran {
        self.run(&format!("hq-verify proof proof.bin --committee committee.json {rest}"), status)
    }
}

impl std::ops::Deref for Sandbox {
    type Target = hq_testkit::Sandbox;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

pub fn message(byte: u8) -> Message {
    [byte; 32].into()
}

pub fn sampled(options: &SampleOptions) -> (Committee, Vec<SignatureLine>) {
    let sample = hq_keys::sample(options).unwrap();
    let members = sample.members.into_iter().map(|(kind, key)| Member::new(key, kind)).collect();
    let lines = (sample.signatures.into_iter())
        .map(|one| SignatureLine::by_member(one.member as u32, one.slot, one.message, one.bytes));
    (Committee::new(options.suite, members).unwrap(), lines.collect())
}

/// A sampled committee, and every member's signature.
pub fn signed(members: usize, slot: u32, message: Message) -> (Committee, Vec<SignatureLine>) {
    signed_in(Suite::default(), members, slot, message)
}

pub fn signed_in(
    suite: Suite,
    members: usize,
    slot: u32,
    message: Message,
) -> (Committee, Vec<SignatureLine>) {
    let mut options = SampleOptions::new(members);
    options.suite = suite;
    (options.slot, options.message) = (slot, SampleMessage::Same(message));
    sampled(&options)
}

pub fn edited(committee: &Committee, edit: impl FnOnce(&mut [Member])) -> Committee {
    let mut members = committee.members().to_vec();
    edit(&mut members);
    Committee::new(committee.suite(), members).unwrap()
}

pub fn jsonl<'a>(lines: impl IntoIterator<Item = &'a SignatureLine>) -> String {
    lines.into_iter().map(|line| format!("{line}\n")).collect()
}
