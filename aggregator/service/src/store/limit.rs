//! The size at which the database counts as full.

use std::path::Path;

/// Room for an hour of a chain with 4,096 validators, three times over.
const DEFAULT_BYTES: u64 = 32 << 30;
/// Deleting needs some free disk itself.
const RESERVE_BYTES: u64 = 128 << 20;

/// The limit where none is set, for a database of `size` bytes in `folder`.
pub fn by_default(folder: &Path, size: u64) -> u64 {
    within(size.saturating_add(free_bytes(folder).unwrap_or(u64::MAX)))
}

fn within(room: u64) -> u64 {
    DEFAULT_BYTES.min(room - RESERVE_BYTES.min(room / 4))
}

#[cfg(unix)]
fn free_bytes(folder: &Path) -> Option<u64> {
    // Some network file systems report no size at all.
    let volume = rustix::fs::statvfs(folder).ok().filter(|volume| volume.f_blocks > 0)?;
    Some(volume.f_bavail.saturating_mul(volume.f_frsize))
}

#[cfg(not(unix))]
fn free_bytes(_: &Path) -> Option<u64> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_leaves_some_of_the_volume_free() {
        let mib = [40, 1024, 1 << 20].map(|room| within(room << 20) >> 20);
        assert_eq!(mib, [30, 896, 32768]);
    }
}
