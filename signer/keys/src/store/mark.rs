//! A copy of the journal's newest state in a file of its own, which shows a journal that went back.
//!
//! The file is also the folder's lock. It is written in place, after the journal's commit, so a
//! crash leaves it behind the journal and never ahead.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use super::disk;
use super::error::{At, KeyError};
use super::state::State;

pub const FILE: &str = "high-water.mark";

/// The text is padded to whole pages and never shrinks, so one write replaces all of it.
const PAGE: usize = 4096;
const MAX_BYTES: u64 = 16 << 20;

/// While this lives, no other thread or process reads or changes the folder's state.
pub struct Mark {
    file: File,
    path: PathBuf,
    text: Vec<u8>,
}

impl Mark {
    /// Waits for the lock. Without `write`, a reader who cannot write may take it.
    pub fn lock(folder: &Path, write: bool) -> Result<Self, KeyError> {
        Self::take(folder, OpenOptions::new().read(true).write(write))
    }

    /// As [`Self::lock`], for a folder that is getting a new journal.
    pub fn create(folder: &Path) -> Result<Self, KeyError> {
        Self::take(folder, disk::private().read(true).write(true).create(true))
    }

    pub fn state(&self) -> Result<State, KeyError> {
        if self.text.trim_ascii().is_empty() {
            return Err(KeyError::MissingMark(self.path.clone()));
        }
        State::parse(&self.text, &self.path)
    }

    pub fn set(&mut self, state: &State) -> Result<(), KeyError> {
        let mut text = (state.to_json() + "\n").into_bytes();
        text.resize(text.len().next_multiple_of(PAGE).max(self.text.len()), b' ');
        if text != self.text {
            self.file.rewind().and_then(|()| self.file.write_all(&text)).at(&self.path)?;
            self.file.sync_data().at(&self.path)?;
            self.text = text;
        }
        Ok(())
    }

    fn take(folder: &Path, options: &OpenOptions) -> Result<Self, KeyError> {
        let (path, mut text) = (folder.join(FILE), Vec::with_capacity(2 * PAGE));
        let file = match options.open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Err(KeyError::MissingMark(path));
            }
            file => file.at(&path)?,
        };
        file.lock().and_then(|()| (&file).take(MAX_BYTES).read_to_end(&mut text)).at(&path)?;
        Ok(Self { file, path, text })
    }
}
