//! `--message HEX` or `--file PATH`.

use std::path::PathBuf;

use hq_scheme::Message;

use crate::{Failure, OrFail, open};

// No doc comment: clap would make it the description of each command that flattens this.
#[allow(missing_docs)]
#[derive(Clone, Debug, clap::Args)]
#[group(id = "subject", multiple = false)]
pub struct MessageArgs {
    /// The 32-byte message
    #[arg(long, value_name = "HEX")]
    message: Option<Message>,
    /// Take the message from a file's hash instead (`-`: standard input)
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
}

impl MessageArgs {
    /// The message, if either option was given.
    pub fn optional(&self) -> Result<Option<Message>, Failure> {
        match &self.file {
            Some(path) => Message::of_file(open(path)?).map(Some).or_cannot_run(path.display()),
            None => Ok(self.message),
        }
    }

    /// The message, or a usage error.
    pub fn required(&self) -> Result<Message, Failure> {
        self.optional()?.ok_or_else(|| Failure::cannot_run("give --message HEX or --file PATH"))
    }
}
