//! The two ways in which a command fails, and their exit statuses.

use std::fmt::Display;
use std::process::ExitCode;

use crate::note;

/// Why a command did not finish, in words for its user.
#[derive(Debug)]
pub enum Failure {
    /// Status 1: an invalid proof or signature, too few signers, a slot already used.
    Refused(String),
    /// Status 2: wrong usage, an unreadable file, a malformed committee, a wrong password.
    CannotRun(String),
}

impl Failure {
    /// A failure with status 1.
    pub fn refused(reason: impl Display) -> Self {
        Self::Refused(reason.to_string())
    }

    /// A failure with status 2.
    pub fn cannot_run(reason: impl Display) -> Self {
        Self::CannotRun(reason.to_string())
    }
}

/// Turns a library's error into a [`Failure`].
pub trait OrFail<T> {
    /// Status 2, with the error after `subject`, which is usually a path.
    fn or_cannot_run(self, subject: impl Display) -> Result<T, Failure>;
}

impl<T, E: Display> OrFail<T> for Result<T, E> {
    fn or_cannot_run(self, subject: impl Display) -> Result<T, Failure> {
        self.map_err(|error| Failure::CannotRun(format!("{subject}: {error}")))
    }
}

/// Reports a failure on standard error, and gives the exit status.
pub fn exit(outcome: Result<(), Failure>) -> ExitCode {
    let (status, label, reason) = match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Refused(reason)) => (1, "refused", reason),
        Err(Failure::CannotRun(reason)) => (2, "error", reason),
    };
    note(format_args!("{label}: {reason}"));
    ExitCode::from(status)
}
