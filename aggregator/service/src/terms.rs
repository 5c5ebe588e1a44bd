//! A folder keeps the mode, clock and retention of its first start. Other ones would serve its
//! proofs for another chain's slots, or delete them early.

use std::time::Duration;

use rusqlite::Connection;

use crate::clock::SlotClock;
use crate::config::Config;
use crate::error::ServiceError;
use crate::store;
use crate::store::folder::{self, Terms};
use crate::store::slots::{self, Now};

/// The terms to run under, unless `config` is at odds with the folder.
pub fn agree(db: &Connection, config: &Config) -> Result<Terms, ServiceError> {
    let asked = config.retain.map(milliseconds);
    let Some(kept) = folder::terms(db)? else {
        if let Some(clock) = config.clock
            && !followed(db, clock, config.late_slots)?
        {
            return Err(ServiceError::VotesOfAnotherClock);
        }
        let default = Duration::from_hours(if config.clock.is_some() { 1 } else { 30 * 24 });
        return Ok(Terms {
            clock: config.clock,
            retain_ms: asked.unwrap_or(milliseconds(default)),
        });
    };
    if kept.clock != config.clock {
        return Err(ServiceError::OtherClock { kept: kept.clock, given: config.clock });
    }
    let retain_ms = asked.unwrap_or(kept.retain_ms);
    if retain_ms != kept.retain_ms && !config.change_retention {
        let [kept, given] = [kept.retain_ms, retain_ms].map(|ms| ms.unsigned_abs() / 1000);
        return Err(ServiceError::OtherRetention { kept, given });
    }
    Ok(Terms { retain_ms, ..kept })
}

/// Binds the folder to `terms`, once nothing else can fail the start.
pub fn record(db: &Connection, config: &Config, terms: Terms, now: Now) -> store::Result<()> {
    folder::set_terms(db, terms)?;
    if config.change_retention {
        slots::start_ageing(db, now)?;
    }
    if let slots @ 1.. = slots::ageless(db)? {
        tracing::warn!(
            slots,
            "slots from a version 1 folder are kept until a start with --change-retention"
        );
    }
    Ok(())
}

/// Version 1 recorded no clock, but a chain's votes are taken only around their slots. Most must
/// fit, not all: the window may have been wider, or the machine's clock wrong for a while.
fn followed(db: &Connection, clock: SlotClock, late_slots: u32) -> store::Result<bool> {
    let votes = slots::last_votes(db)?;
    let timely = votes.iter().filter(|&&(slot, time)| clock.admit(slot, time, late_slots).is_ok());
    Ok(2 * timely.count() >= votes.len())
}

fn milliseconds(time: Duration) -> i64 {
    time.as_millis().try_into().unwrap_or(i64::MAX)
}
