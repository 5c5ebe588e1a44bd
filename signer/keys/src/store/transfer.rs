//! Moving one-time keys from one journal to a new one: an export, or the import of one.
//!
//! It takes three durable steps: the new folder appears, good for nothing; the source lets go; the
//! new folder gets its standing. At no time do both hold a key, and repeating the call finishes it.

use std::path::Path;

use rusqlite::Connection;

use super::database::{self, Fault};
use super::disk::Draft;
use super::error::{At, KeyError, usage};
use super::journal::{Journal, Site};
use super::state::{Span, Spans, Standing, State, Track};
use super::{ledger, pledges, reserve, stamps, trust};

/// What moves, and what the new folder becomes.
#[derive(Clone, Copy)]
pub enum Move {
    /// These keys or all, to a folder that never signs.
    Export(Option<Span>),
    /// All keys, to a folder that signs.
    Import,
}

/// Moves keys from the journal at `source` to a new folder that `fill` completes.
pub fn transfer(
    source: Site,
    destination: &Path,
    what: Move,
    fill: impl FnOnce(&Path, &State, u64) -> Result<(), KeyError>,
) -> Result<(), KeyError> {
    let target =
        Site { folder: std::path::absolute(destination).at(destination)?, ..source.clone() };
    let (span, standing) = match what {
        Move::Export(span) => (span, Standing::Packed),
        Move::Import => (None, Standing::Active),
    };
    let part = span.map(|span| Spans::from_iter([span]));
    let folder = source.folder.clone();
    let mut source = Journal::open(source)?;
    let before = source.state().clone();
    source.change(|database, state| {
        let waiting = Standing::ArrivingFrom(state.journal.clone());
        match database::peek(destination) {
            Ok(found) if state.exported_to.contains(&found.journal) => {
                let was_last = state.exported_to.last() == Some(&found.journal);
                let took_all = was_last && state.standing == Standing::Exported;
                let same = part.as_ref().map_or(took_all, |part| *part == found.held());
                let unfinished = matches!(found.standing, Standing::ArrivingFrom(_));
                if same && (unfinished || found.standing == standing) {
                    return Ok(());
                }
            }
            // The source never let go, so that folder holds nothing.
            Ok(found) if found.standing == waiting => Draft::discard(destination)?,
            _ => {}
        }
        if !matches!((what, &state.standing), (Move::Import, Standing::Packed)) {
            trust::check_active(&folder, state)?;
        }
        let draft = Draft::new(destination)?;
        let new =
            State { standing: waiting, ..State::new(&target.keystore.uuid, Spans::default())? };
        let (mut arriving, free) = match span {
            Some(span) => carve(database, state, span, new)?,
            None => take_all(database, state, new)?,
        };
        arriving.descend_from(state, state.sequence + 1);
        state.exported_to.push(arriving.journal.clone());
        fill(draft.path(), &arriving, free)?;
        Journal::create_with(draft.path(), arriving, |new| {
            pledges::add_roots(new, &pledges::roots(database)?)?;
            if span.is_none() {
                database::copy_rows(database, new)?;
                pledges::copy_rhos(database, new)?;
                database::remove_skipped(database, 0..=u32::MAX)?;
            }
            Ok(())
        })?;
        Ok(draft.finish()?)
    })?;
    // If this was a copy of an export, the original must not be imported in a new container.
    if ledger::find(&before).is_some_and(|original| original.standing == Standing::Packed) {
        stamps::stop(before.path.as_ref());
    }
    Journal::open(target)?.change(|_, state| {
        if matches!(state.standing, Standing::ArrivingFrom(_)) {
            state.standing = standing;
        }
        Ok(())
    })
}

/// Gives `new` the keys of `span`, all of which must be free, and counts them.
fn carve(
    database: &Connection,
    source: &mut State,
    span: Span,
    new: State,
) -> Result<(State, u64), Fault> {
    let (Span { first, last, track }, wanted) = (span, Spans::from_iter([span]));
    let free = reserve::free(database, source)?;
    if wanted.is_empty() || !free.covers(&wanted) {
        let free = free.describe(track);
        return Ok(usage(format!("{first}-{last} is not within the unused {track} keys: {free}"))?);
    }
    if track == Track::Xmss {
        database::remove_skipped(database, first..=last)?;
    }
    (source.free, source.passed) = (source.free.without(&wanted), source.passed.without(&wanted));
    Ok((State { free: wanted, ..new }, span.count()))
}

/// Gives `new` all that `source` holds and knows, and counts its free keys.
fn take_all(database: &Connection, source: &mut State, new: State) -> Result<(State, u64), Fault> {
    let free = reserve::free(database, source)?.count();
    let State { journal, standing, .. } = new;
    let whole = State { journal, standing, place: None, ..source.clone() };
    (source.free, source.standing) = (Spans::default(), Standing::Exported);
    Ok((whole, free))
}
