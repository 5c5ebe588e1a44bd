//! What a command did.

use std::process::{Child, Command, Output};

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;

/// A command that has ended.
#[derive(Debug)]
pub struct Ran {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    /// Its results.
    pub stdout: String,
    /// Its warnings and errors.
    pub stderr: String,
}

impl Ran {
    /// Runs a command, and checks its exit status.
    #[track_caller]
    pub fn of(command: &mut Command, status: i32) -> Self {
        command.assert().code(status).get_output().clone().into()
    }

    /// Waits for a command that was started.
    #[track_caller]
    pub fn after(child: Child) -> Self {
        child.wait_with_output().unwrap().into()
    }

    /// Whether it exited with 0.
    pub fn succeeded(&self) -> bool {
        self.status == Some(0)
    }

    /// Its standard output, which must be JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// Checks that its standard error has `text`.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "expected {text:?} in {:?}", self.stderr);
        self
    }
}

impl From<Output> for Ran {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: status.code(), stdout: text(&stdout), stderr: text(&stderr) }
    }
}
