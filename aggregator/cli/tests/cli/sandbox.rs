//! A folder to run the commands in, and inputs for them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use hq_circuits::{Committee, Member, Message, SignatureLine, Suite};
use hq_keys::{SampleMessage, SampleOptions};
use serde_json::Value;

pub struct Sandbox(tempfile::TempDir, tempfile::TempDir);

pub struct Ran {
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap())
    }

    /// Holds `committee.json`.
    pub fn with_committee(committee: &Committee) -> Self {
        let sandbox = Self::new();
        sandbox.write("committee.json", committee.to_json());
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// A command line of words, which may end in `< FILE`.
    pub fn command(&self, line: &str) -> Command {
        let (line, input) =
            line.split_once(" < ").map_or((line, None), |(line, file)| (line, Some(file)));
        let mut words = line.split_whitespace();
        let program =
            Path::new(env!("CARGO_BIN_EXE_hq-aggregator")).with_file_name(words.next().unwrap());
        let program = program.with_extension(std::env::consts::EXE_EXTENSION);
        assert!(program.exists(), "{} is not built: pass --workspace", program.display());
        let mut command = Command::new(program);
        command.args(words).current_dir(self.0.path()).env_remove("HQ_NATS");
        command.env("XDG_STATE_HOME", self.1.path());
        command.stdin(
            input.map_or(Stdio::null(), |file| fs::File::open(self.path(file)).unwrap().into()),
        );
        command
    }

    /// Runs a command line and checks its exit status.
    #[track_caller]
    pub fn run(&self, line: &str, status: i32) -> Ran {
        let output = self.command(line).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|text| String::from_utf8_lossy(&text).into_owned());
        assert_eq!(output.status.code(), Some(status), "{line}\n{stdout}\n{stderr}");
        Ran { stdout, stderr }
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

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "expected {text:?} in {:?}", self.stderr);
        self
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

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// A file of the outside vectors, where that folder is beside the repository.
pub fn outside(name: &str) -> Option<Vec<u8>> {
    let folder = in_repository("../shared/vectors");
    if !folder.is_dir() {
        eprintln!("skipped: no outside vectors");
        return None;
    }
    Some(fs::read(folder.join(name)).unwrap())
}
