//! `hq-signer passwd`.

use std::path::PathBuf;

use hq_console::Failure;
use hq_keys::Password;

use crate::common::AnyFolder;
use crate::password::{PasswordArgs, ask_twice, read_password};

#[derive(clap::Args)]
pub struct Passwd {
    /// The key folder, or a party's
    #[arg(long)]
    key: PathBuf,
    #[command(flatten)]
    old: PasswordArgs,
    /// Read the new password from a file (`-`: standard input) instead of asking for it
    #[arg(long, value_name = "FILE")]
    new_password_file: Option<PathBuf>,
    /// Leave the key with no password: whoever can read its folder has the key
    #[arg(long, conflicts_with = "new_password_file")]
    remove_password: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

impl Passwd {
    pub fn run(self) -> Result<(), Failure> {
        let mut folder = AnyFolder::open(&self.key)?;
        let old = self.old.existing(folder.has_password())?;
        let new = match &self.new_password_file {
            Some(path) => read_password(path)?,
            None if self.remove_password => Password::none(),
            None => ask_twice("give --new-password-file FILE or --remove-password")?,
        };
        folder.change_password(&old, &new)?;
        if self.json {
            return hq_console::print_json(
                &serde_json::json!({"has_password": folder.has_password()}),
            );
        }
        hq_console::show(
            "the password is changed; back up keystore.json again, and delete its old copies",
        )
    }
}
