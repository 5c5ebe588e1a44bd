//! The folder of an XMSS key's trees, and the progress of computing them.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use hq_suites::MAX_DIGEST_BYTES;

use super::{KeyError, disk};
use crate::construction::xmss::SPLIT;

pub const FOLDER: &str = "cache";
/// The format's name and version.
pub const MAGIC: &[u8] = b"hqtc\x01";
pub const TAG_BYTES: usize = 32;
pub const MAX_BYTES: u64 = (MAGIC.len() + (MAX_DIGEST_BYTES << SPLIT) + TAG_BYTES) as u64;

/// Is told, during long work, how many slots are done and how many there are.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<dyn Fn(u64, u64) + Send + Sync>>);

impl Progress {
    /// Calls `report` from the working thread. The default tells no one.
    pub fn new(report: impl Fn(u64, u64) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(report)))
    }
}

/// Tells `progress` that `done` of `total` slots are done.
pub fn report(progress: &Progress, done: u64, total: u64) {
    progress.0.iter().for_each(|report| report(done, total));
}

/// Copies the cache of one key folder to another.
pub fn copy(source: &Path, destination: &Path) -> Result<(), KeyError> {
    let (source, destination) = (source.join(FOLDER), destination.join(FOLDER));
    for file in fs::read_dir(source).into_iter().flatten().flatten() {
        let Ok(bytes) = disk::read(&file.path(), MAX_BYTES) else { continue };
        disk::ensure_folder(&destination)?;
        disk::write(&destination.join(file.file_name()), &bytes)?;
    }
    Ok(())
}
