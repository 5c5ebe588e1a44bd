//! A copy of the journal's newest state in a file of its own, which shows a journal that went back.
//!
//! The file is also the key's lock. It is written in place, after the journal's commit, so a crash
//! leaves it behind the journal and never ahead.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use super::disk;
use super::error::{At, KeyError};
use super::state::State;

pub const FILE: &str = "high-water.mark";

/// The text is padded to whole sectors and never shrinks, so one write replaces all of it.
const SECTOR: usize = 512;
const MAX_BYTES: u64 = 16 << 20;

/// While this lives, no other thread or process reads or changes the key's state.
pub struct Mark {
    file: File,
    path: PathBuf,
    text: Vec<u8>,
}

impl Mark {
    /// Waits for the lock. A mark that is absent starts empty.
    pub fn lock(folder: &Path) -> Result<Self, KeyError> {
        let path = folder.join(FILE);
        let file = disk::private().read(true).write(true).create(true).open(&path).at(&path)?;
        Self::take(file, path)
    }

    /// As [`Self::lock`] for a reader, who may not be able to write. `None` if there is no mark.
    pub fn lock_to_read(folder: &Path) -> Result<Option<Self>, KeyError> {
        let path = folder.join(FILE);
        match File::open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            file => Self::take(file.at(&path)?, path).map(Some),
        }
    }

    pub fn state(&self) -> Result<Option<State>, KeyError> {
        let state =
            (!self.text.is_empty()).then(|| State::parse(&String::from_utf8_lossy(&self.text)));
        state
            .transpose()
            .map_err(|reason| KeyError::DamagedState { path: self.path.clone(), reason })
    }

    pub fn set(&mut self, state: &State) -> Result<(), KeyError> {
        let mut text = (state.to_json() + "\n").into_bytes();
        text.resize(text.len().next_multiple_of(SECTOR).max(self.text.len()), b' ');
        if text != self.text {
            self.file.rewind().and_then(|()| self.file.write_all(&text)).at(&self.path)?;
            self.file.sync_data().at(&self.path)?;
            self.text = text;
        }
        Ok(())
    }

    fn take(file: File, path: PathBuf) -> Result<Self, KeyError> {
        let mut text = Vec::with_capacity(2 * SECTOR);
        file.lock().and_then(|()| (&file).take(MAX_BYTES).read_to_end(&mut text)).at(&path)?;
        Ok(Self { file, path, text })
    }
}
