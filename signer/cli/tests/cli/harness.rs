//! Running the binary in a scratch folder.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use hq_committee::{Member, SignatureLine, parse_signatures};
use hq_scheme::{Signed, verify};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_hq-signer");

pub struct Scratch(TempDir);

/// 32 bytes of `byte`, in hex.
pub fn message(byte: u8) -> String {
    format!("{byte:02x}").repeat(32)
}

/// The arguments that sign with the key in the folder `key`.
pub fn sign(key: &str, slot: u32, byte: u8) -> String {
    format!("sign --key {key} --slot {slot} --message {}", message(byte))
}

/// The signature that a run printed, if it printed a whole one.
pub fn line(output: &Output) -> Option<SignatureLine> {
    parse_signatures(&output.stdout).pop()?.value.ok()
}

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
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

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments.split(' '));
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> Output {
        let output = self.run(arguments);
        assert!(
            output.status.success(),
            "{arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        output
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_slice(&self.ok(&format!("{arguments} --json")).stdout).unwrap()
    }

    /// The run prints no result, exits with `status`, and says `cause`.
    #[track_caller]
    pub fn fails(&self, arguments: &str, status: i32, cause: &str) {
        let output = self.run(arguments);
        let said = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{arguments}: {said}");
        assert!(said.contains(cause) && output.stdout.is_empty(), "{arguments}: {said}");
    }

    /// Whether `line` verifies under the `public.json` in the folder `key`.
    pub fn verifies(&self, key: &str, line: &SignatureLine) -> bool {
        let (suite, member, _) =
            Member::from_json(&self.read(&format!("{key}/public.json"))).unwrap();
        let SignatureLine { slot, ref message, ref signature, .. } = *line;
        let (kind, key) = (member.kind, &member.public_key);
        verify(suite, &Signed { kind, key, slot, message, signature }).is_ok()
    }
}
