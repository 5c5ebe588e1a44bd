//! Running the binary in a scratch folder.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use hq_committee::{Member, SignatureLine, parse_signatures};
use hq_scheme::{Signed, verify};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_hq-signer");

/// A folder to work in, on a machine whose marks outside the keys are its own.
pub struct Scratch {
    folder: TempDir,
    machines: TempDir,
    machine: Cell<&'static str>,
}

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
        let (folder, machines) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        Self { folder, machines, machine: Cell::new("first") }
    }

    /// From now on, commands run as on another machine, or in a new container on the same volume.
    pub fn move_to(&self, machine: &'static str) {
        self.machine.set(machine);
    }

    pub fn state_home(&self) -> PathBuf {
        self.machines.path().join(self.machine.get())
    }

    /// Runs a line of the user's shell, in which `$REPO` is the repository.
    #[track_caller]
    pub fn shell(&self, line: &str) {
        let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let output =
            self.program("sh").args(["-ec", line]).env("REPO", repository).output().unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
    }

    /// The first and last of each run of one-time keys that `key` may still use.
    #[track_caller]
    pub fn free(&self, key: &str) -> Vec<(u32, u32)> {
        serde_json::from_value(self.json(&format!("inspect {key}"))["ranges"][0]["free"].take())
            .unwrap()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env("XDG_STATE_HOME", self.state_home());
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
