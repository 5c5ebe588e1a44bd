//! Deletes the slots that have outlived the retention.
//!
//! Age is counted in the time that the service has run, on the monotonic clock. So no step of the
//! wall clock, while it runs or between two starts, can make a slot look older than it is.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use crate::metrics::Metrics;
use crate::store::{Store, folder, slots};

/// A crash forgets at most this much uptime, and so keeps slots that much longer.
const SAVE_UPTIME_MS: i64 = 60_000;

/// Returns when the sender of `served` is dropped.
pub fn run(store: &Store, metrics: &Metrics, retain_ms: i64, served: &Receiver<()>) {
    // The store logs and counts each failure, and the next round tries again.
    let save = |uptime| drop(store.write(|db| folder::set_uptime(db, uptime)));
    let (mut pause, mut saved) = (Duration::from_secs(1), store.now().uptime);
    while served.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
        let uptime = store.now().uptime;
        if uptime - saved >= SAVE_UPTIME_MS {
            save(uptime);
            let _ = store.set_limit();
            saved = uptime;
        }
        // Small transactions with a gap between them, so that intake never waits long.
        let pruned = store.write(|db| match slots::prune(db, uptime - retain_ms)? {
            0 => Ok(0),
            pruned => folder::note_history(db).map(|()| pruned),
        });
        let pruned = pruned.unwrap_or(0);
        metrics.pruned_slots.inc_by(pruned as u64);
        pause = Duration::from_millis(if pruned > 0 { 5 } else { 1000 });
    }
    save(store.now().uptime);
}
