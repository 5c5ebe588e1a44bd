//! Shell completions and man pages, from a command's own definition.

use std::path::{Path, PathBuf};

use clap::{Command, CommandFactory, Subcommand};
use clap_complete::Shell;

use crate::{Failure, FileKind, OrFail, Output, terminal};

// A doc comment here would replace the help text of the command that flattens this.
#[allow(missing_docs)]
#[derive(Subcommand)]
pub enum Manuals {
    /// Print the script that completes this command in a shell
    Completions { shell: Shell },
    /// Write a man page for this command and for each of its own
    Man {
        /// The folder, such as ~/.local/share/man/man1
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// Replace files of those names that are not man pages
        #[arg(long)]
        force: bool,
    },
}

impl Manuals {
    /// `C` is the whole command.
    pub fn run<C: CommandFactory>(self) -> Result<(), Failure> {
        let mut command = C::command();
        match self {
            Self::Completions { shell } => {
                // `generate` panics if it cannot write, so it gets a buffer.
                let (name, mut script) = (command.get_name().to_owned(), Vec::new());
                clap_complete::generate(shell, &mut command, name, &mut script);
                terminal::for_a_reader(&script)
            }
            Self::Man { out, force } => {
                let mut command = command.disable_help_subcommand(true);
                command.build();
                let pages = pages(&command, &out, force)?;
                pages.iter().try_for_each(|(output, page)| output.write(page))
            }
        }
    }
}

/// The page of `command` and of each below it, with where it goes.
fn pages(command: &Command, folder: &Path, force: bool) -> Result<Vec<(Output, Vec<u8>)>, Failure> {
    let (man, mut page) = (clap_mangen::Man::new(command.clone()), Vec::new());
    man.render(&mut page).or_cannot_run("a man page")?;
    let output = Output::in_folder(folder, &man.get_filename(), FileKind::man_page(), force)?;
    let mut all = vec![(output, page)];
    for below in command.get_subcommands().filter(|below| !below.is_hide_set()) {
        all.extend(pages(below, folder, force)?);
    }
    Ok(all)
}
