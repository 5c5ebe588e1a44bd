//! The rules by which a request gets a one-time key.

#![allow(missing_docs, reason = "internal to the workspace")]

use std::time::SystemTime;

use hq_scheme::Message;
use rusqlite::Connection;

use super::Refusal;
use super::database::{self, Fault, Recorded};
use super::state::{LastUsed, Spans, State, Track, unix_seconds};

/// A slot may lie this far past the highest one signed, or as far as seconds have passed since.
///
/// A recovery must start past the highest slot, so one stray signature could cost the whole key.
pub const MAX_STRIDE: u32 = 4096;
/// No earlier signature says where an XMSS key's first should be. It may lie this far into the key.
const MAX_FIRST_STRIDE: u64 = 1 << 24;

/// A wish to sign.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    /// The first of these that has keys left signs.
    pub tracks: &'a [Track],
    pub slot: u32,
    pub message: &'a Message,
    /// Drops the rule of one message a slot. One-time keys stay one-time.
    pub any_slot: bool,
    /// Drops the rule of [`MAX_STRIDE`].
    pub jump: bool,
}

/// Records `entry` with a free key, or finds it already recorded.
pub(super) fn reserve(
    database: &Connection,
    state: &mut State,
    entry: &Entry<'_>,
) -> Result<Recorded, Fault> {
    let Entry { tracks, slot, message, any_slot, jump } = *entry;
    let (same, other): (Vec<_>, Vec<_>) =
        database::recorded_at(database, slot)?.into_iter().partition(|row| row.message == *message);
    if let Some(repeated) = same.iter().find(|row| tracks.contains(&row.track)) {
        return Ok(repeated.clone());
    }
    match (other.last(), state.floor.slot) {
        _ if any_slot => {}
        (Some(row), _) => return Err(Refusal::SlotUsed { slot, signed: row.message }.into()),
        (_, Some(highest)) if slot < highest || (slot == highest && same.is_empty()) => {
            return Err(Refusal::SlotPassed { slot, highest }.into());
        }
        _ => {}
    }
    let stride = check_stride(state, tracks, slot);
    let (track, index) = take(database, state, tracks, slot)?;
    if !jump {
        stride?;
    }
    let counter = (track == Track::Counter).then_some(index as u32);
    state.rise_to(LastUsed { slot: Some(slot), index: counter });
    (state.latest_slot, state.signatures) = (Some(slot), state.signatures + 1);
    let signed = Recorded { slot, message: *message, track, index };
    database::record(database, &signed).map(|()| signed)
}

/// Every key that the journal may still use.
pub(super) fn free(database: &Connection, state: &State) -> Result<Spans, Fault> {
    if state.is_unadopted() {
        return Ok(state.free.clone());
    }
    Ok(state.free.with(&database::skipped(database, 0..=u32::MAX)?))
}

/// How many keys are left for slots after the newest signature's. Few signers go back in time.
pub(super) fn count_ahead(database: &Connection, state: &State) -> Result<u64, Fault> {
    let reached = state.latest_slot.max(state.floor.slot);
    let skipped = match reached.map_or(Some(0), |slot| slot.checked_add(1)) {
        Some(next) if !state.is_unadopted() => {
            database::skipped(database, next..=u32::MAX)?.count()
        }
        _ => 0,
    };
    Ok(state.free.without(&LastUsed { slot: reached, index: None }.keys()).count() + skipped)
}

fn take(
    database: &Connection,
    state: &mut State,
    tracks: &[Track],
    slot: u32,
) -> Result<(Track, u64), Fault> {
    for &track in tracks {
        let next = state.free.on(track).next();
        match (track, next) {
            (Track::SlhDsa, _) => return Ok((track, state.sequence)),
            (Track::Counter, Some(next)) => {
                state.pass(&Spans::of(track, next.first..=next.first));
                return Ok((track, next.first.into()));
            }
            (Track::Xmss, _) if next.is_some() || database::has_skipped(database)? => {
                return take_slot(database, state, slot).map(|()| (track, slot.into()));
            }
            _ => {}
        }
    }
    Err(Refusal::Spent.into())
}

fn take_slot(database: &Connection, state: &mut State, slot: u32) -> Result<(), Fault> {
    let wanted = Spans::of(Track::Xmss, slot..=slot);
    if state.free.covers(&wanted) {
        let reached = state.free.within(&Spans::of(Track::Xmss, 0..=slot));
        state.pass(&reached);
        database::add_skipped(database, &reached.without(&wanted))
    } else if database::skipped(database, slot..=slot)?.covers(&wanted) {
        database::remove_skipped(database, slot..=slot)
    } else {
        let free = free(database, state)?.describe(Track::Xmss);
        Err(Refusal::OutOfRange { slot, free }.into())
    }
}

/// A key that has not signed counts from its first slot, and a BPQS one from the start of Unix time.
fn check_stride(state: &State, tracks: &[Track], slot: u32) -> Result<(), Refusal> {
    let first = || state.free.on(Track::Xmss).next().map_or(0, |span| span.first);
    let highest = state.last_used.slot.unwrap_or_else(first);
    let allowed = if state.last_used.slot.is_none() && tracks == [Track::Xmss] {
        MAX_FIRST_STRIDE
    } else {
        unix_seconds(SystemTime::now()).saturating_sub(state.risen_at).max(MAX_STRIDE.into())
    };
    if u64::from(slot.saturating_sub(highest)) > allowed {
        return Err(Refusal::TooFar { slot, highest });
    }
    Ok(())
}
