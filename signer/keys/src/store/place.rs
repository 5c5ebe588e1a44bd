//! What tells a folder from a copy of it: the inode numbers and birth times of it and its mark.
//!
//! A rename, a change of owner and a new mount keep both, and a copy gets new ones. The device
//! number is left out, since it changes with a reboot or a new container.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::error::{At, KeyError};
use super::mark;

/// A key folder's identity on its file system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    folder: FileId,
    mark: FileId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct FileId {
    inode: u64,
    /// In Unix nanoseconds. It tells a file from a later one that was given its inode.
    born: Option<u64>,
}

impl Place {
    pub(super) fn of(folder: &Path) -> Result<Self, KeyError> {
        Ok(Self { folder: FileId::of(folder)?, mark: FileId::of(&folder.join(mark::FILE))? })
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        self.has_folder_of(other) && self.mark.is(other.mark)
    }

    pub(super) fn has_folder_of(&self, other: &Self) -> bool {
        self.folder.is(other.folder)
    }
}

impl FileId {
    fn of(path: &Path) -> Result<Self, KeyError> {
        let file = fs::metadata(path).at(path)?;
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&file);
        #[cfg(not(unix))]
        let inode = 0;
        let age =
            file.created().ok().and_then(|born| born.duration_since(SystemTime::UNIX_EPOCH).ok());
        Ok(Self { inode, born: age.map(|age| age.as_nanos() as u64) })
    }

    /// A sandbox may hide the birth time that another run saw.
    fn is(self, other: Self) -> bool {
        self.inode == other.inode && self.born.zip(other.born).is_none_or(|(a, b)| a == b)
    }
}
