//! What the key commands share: opening a folder, progress, and exit statuses.

use std::path::Path;
use std::sync::OnceLock;

use hq_console::Failure;
use hq_keys::{KeyError, KeyFolder, Password, Progress, Recorded};
use hq_threshold::PartyFolder;
use indicatif::{ProgressBar, ProgressStyle};

use crate::threshold;

pub fn failure(error: KeyError) -> Failure {
    match error {
        KeyError::Refused(refusal) => Failure::refused(refusal),
        other => Failure::cannot_run(other),
    }
}

/// A folder with a keystore and a journal.
pub enum AnyFolder {
    Key(KeyFolder),
    Party(PartyFolder),
}

impl AnyFolder {
    pub fn open(folder: &Path) -> Result<Self, Failure> {
        let party = |error| PartyFolder::open(folder).map(Self::Party).map_err(|_| failure(error));
        KeyFolder::open(folder).map(Self::Key).or_else(party)
    }

    pub fn has_password(&self) -> bool {
        match self {
            Self::Key(key) => key.has_password(),
            Self::Party(party) => party.has_password(),
        }
    }

    pub fn change_password(&mut self, old: &Password, new: &Password) -> Result<(), Failure> {
        match self {
            Self::Key(key) => key.change_password(old, new).map_err(failure),
            Self::Party(party) => party.change_password(old, new).map_err(threshold::failure),
        }
    }

    /// Fails if the journal cannot be trusted.
    pub fn check(&self) -> Result<(), Failure> {
        match self {
            Self::Key(key) => key.status().map(drop).map_err(failure),
            Self::Party(party) => party.status().map(drop).map_err(threshold::failure),
        }
    }

    pub fn history(&self) -> Result<Vec<Recorded>, Failure> {
        match self {
            Self::Key(key) => key.history().map_err(failure),
            Self::Party(party) => party.history().map_err(threshold::failure),
        }
    }
}

/// Opens an ordinary key, and tells a party's operator which commands are theirs.
pub fn open_key(folder: &Path) -> Result<KeyFolder, Failure> {
    match AnyFolder::open(folder)? {
        AnyFolder::Key(key) => Ok(key),
        AnyFolder::Party(_) => Err(Failure::cannot_run(format!(
            "{0} is a party's folder; use `hq-signer threshold sign --party {0}`, or another \
             `threshold` command",
            folder.display()
        ))),
    }
}

/// A bar on a terminal. Elsewhere, a line for each tenth of work that is long.
pub fn progress() -> Progress {
    progress_from(1 << 18)
}

/// As [`progress`], where work is long from `long` one-time keys on.
pub fn progress_from(long: u64) -> Progress {
    let bar = OnceLock::new();
    Progress::new(move |done, total| {
        let bar = bar.get_or_init(|| {
            let template = "computing one-time keys {wide_bar} {human_pos}/{human_len}, {eta} left";
            let style = ProgressStyle::with_template(template).expect("the template is valid");
            ProgressBar::new(total).with_style(style)
        });
        if bar.is_hidden() && total >= long && done * 10 / total > bar.position() * 10 / total {
            hq_console::note(format_args!("computed {done} of {total} one-time keys"));
        }
        if bar.is_finished() {
            bar.reset();
        }
        bar.set_length(total);
        bar.set_position(done);
        if done == total {
            bar.finish_and_clear();
        }
    })
}
