//! A folder to run the commands in.

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use serde_json::Value;
use tempfile::TempDir;

use crate::{Ran, in_repository};

/// One of the product's commands, as this test run built it.
#[track_caller]
pub fn binary(name: &str) -> PathBuf {
    // Cargo names only the binaries of the test's own package. The others lie above its `deps`.
    let test = std::env::current_exe().unwrap();
    let path = test.parent().unwrap().with_file_name(name);
    let path = path.with_extension(std::env::consts::EXE_EXTENSION);
    assert!(path.exists(), "{} is not built: pass --workspace", path.display());
    path
}

/// An empty folder, on a machine whose `XDG_STATE_HOME` is its own.
pub struct Sandbox {
    folder: TempDir,
    machines: TempDir,
    machine: Mutex<&'static str>,
    program: Option<&'static str>,
}

impl Default for Sandbox {
    /// Each command line starts with its program.
    fn default() -> Self {
        let (folder, machines) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        Self { folder, machines, machine: Mutex::new("first"), program: None }
    }
}

impl Sandbox {
    /// Each command line is the arguments of `program`.
    pub fn of(program: &'static str) -> Self {
        Self { program: Some(program), ..Self::default() }
    }

    /// From now on, commands run as on another machine, or in a new container on the same volume.
    pub fn move_to(&self, machine: &'static str) {
        *self.machine.lock().unwrap() = machine;
    }

    /// The present machine's `XDG_STATE_HOME`.
    pub fn state_home(&self) -> PathBuf {
        self.machines.path().join(*self.machine.lock().unwrap())
    }

    /// A path in the folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file of the folder.
    #[track_caller]
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    /// Reads a file of the folder.
    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Any program, set to run here.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        command.env("XDG_STATE_HOME", self.state_home()).env_remove("HQ_NATS");
        command
    }

    /// A command line of words, which may end in `< FILE`.
    #[track_caller]
    pub fn command(&self, line: &str) -> Command {
        let (line, input) =
            line.split_once(" < ").map_or((line, None), |(line, file)| (line, Some(file)));
        let mut words = self.program.into_iter().chain(line.split_whitespace());
        let mut command = self.program(binary(words.next().unwrap()));
        command.args(words);
        if let Some(file) = input {
            command.stdin(fs::File::open(self.path(file)).unwrap());
        }
        command
    }

    /// Starts a command line, for [`Ran::after`].
    #[track_caller]
    pub fn start(&self, line: &str) -> Child {
        self.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Runs a command line, whatever comes of it.
    #[track_caller]
    pub fn attempt(&self, line: &str) -> Ran {
        Ran::after(self.start(line))
    }

    /// Runs a command line, and checks its exit status.
    #[track_caller]
    pub fn run(&self, line: &str, status: i32) -> Ran {
        Ran::of(&mut self.command(line), status)
    }

    /// Runs a command line that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> Ran {
        self.run(line, 0)
    }

    /// The result of a command line with `--json`.
    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.ok(&format!("{line} --json")).json()
    }

    /// Checks that a command line prints no result, exits with `status`, and says `cause`.
    #[track_caller]
    pub fn fails(&self, line: &str, status: i32, cause: &str) {
        assert_eq!(self.run(line, status).says(cause).stdout, "", "{line}");
    }

    /// Runs a line of the user's shell, in which `$REPO` is the repository.
    #[track_caller]
    pub fn shell(&self, line: &str) {
        Ran::of(self.program("sh").args(["-ec", line]).env("REPO", in_repository("")), 0);
    }
}
