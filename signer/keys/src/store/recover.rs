//! A new journal from the operator's word, for a folder whose own cannot be trusted.
//!
//! Whatever record survives can only take more keys away. Every other folder on the machine that
//! holds the same keys is stopped before this one signs.

use std::fs;
use std::path::Path;

use super::database::{self, Recorded};
use super::error::{At, KeyError, usage};
use super::journal::Site;
use super::ledger::{self, Ledger};
use super::mark::Mark;
use super::place::Place;
use super::stamps::Stamps;
use super::state::{LastUsed, Spans, Standing, State, Track};
use super::{Refusal, disk, trust};

/// Which keys the operator says that the folder answers for.
pub enum Scope {
    /// Those that a current journal or mark shows.
    Recorded,
    /// All that the keystore allows, but for what was exported.
    All,
    /// These, even if they were exported.
    Only(Spans),
}

/// Replaces the journal at `site` with one for the keys that lie past `used`.
///
/// `whole` has all the key's one-time keys, and `allowed` those that its keystore was made with.
pub fn recover(
    site: &Site,
    (whole, allowed): (&Spans, &Spans),
    scope: &Scope,
    used: LastUsed,
) -> Result<(), KeyError> {
    let folder = &site.folder;
    let mut ledger = Ledger::open_to_recover(&site.key)?;
    let mut mark = Mark::create(folder)?;
    let (place, stamps) = (Place::of(folder)?, Stamps::read(folder)?);
    let inside = records_inside(site, &mark, used)?;
    add_folders_in_reach(&mut ledger, &inside);
    let is_own = |entry: &State| {
        let here = entry.place.is_some_and(|one| one.has_folder_of(&place));
        inside.iter().any(|record| here || record.journal == entry.journal)
    };
    let outside: Vec<_> = ledger.entries.iter().filter(|entry| is_own(entry)).cloned().collect();
    let has = |standing| outside.iter().any(|entry| entry.standing == standing);
    if has(Standing::Exported) && !has(Standing::Active) {
        return Err(Refusal::Exported.into());
    }
    let wanted = match scope {
        Scope::Recorded if !is_current(&inside, &outside, &place, &stamps) => {
            return usage(NO_RANGE);
        }
        Scope::Only(named) if !named.meets(allowed) => {
            let runs = allowed.describe(named.iter().next().map_or(Track::Xmss, |span| span.track));
            return usage(format!("the range is outside {runs}, which this keystore was made for"));
        }
        Scope::Only(named) => named.within(allowed),
        Scope::Recorded | Scope::All => allowed.clone(),
    };

    let mut state = State::new(&site.keystore, wanted.clone())?;
    let same_journal = |entry: &&State| inside.iter().any(|one| one.journal == entry.journal);
    let current =
        outside.iter().filter(|entry| entry.standing == Standing::Active || same_journal(entry));
    for record in inside.iter().chain(current) {
        state.free = state.free.within(&record.held());
        state.signatures = state.signatures.max(record.signatures);
        state.exported_to.clone_from(&record.exported_to);
    }
    let range = state.free.clone();
    state.close_up_to(used.max(stamps.last_used));
    for record in inside.iter().chain(&ledger.entries).filter(|one| one.held().meets(&range)) {
        keep_closed(&mut state, record);
    }
    let is_part = wanted != *whole;
    leave_exports(&mut state, &ledger, |export, free| match scope {
        _ if is_own(export) => true,
        Scope::Only(_) => export.free.covers(free),
        Scope::Recorded | Scope::All => is_part && export.held().covers(&wanted),
    })?;

    let sequences = inside.iter().chain(&outside).map(|record| record.sequence);
    state.sequence = sequences.fold(stamps.sequence, u64::max) + 1;
    (state.place, state.path) = (Some(place), site.path());
    let draft = tempfile::tempdir_in(folder).at(folder)?;
    let earlier = history(folder, &inside);
    database::create(draft.path(), &state, |new| {
        earlier.iter().try_for_each(|signed| database::record_earlier(new, signed))
    })?;
    // From here until the new journal is in place, no folder signs with these keys.
    for entry in &mut ledger.entries {
        let is_live = matches!(entry.standing, Standing::Active | Standing::Packed);
        if is_live && (is_own(entry) || entry.may_sign().meets(&state.held())) {
            entry.standing = Standing::Stopped;
        }
    }
    ledger.entries.push(state.clone());
    ledger.save()?;
    mark.set(&state)?;
    replace_journal(folder, draft.path(), &state)?;
    Stamps::read(folder)?.set(&state)?;
    disk::sync_folder(folder)
}

const NO_RANGE: &str = "no current journal or mark says which one-time keys this folder holds; \
    give --range FIRST-LAST with its part of the key, or --range all if no other folder has a part";

/// What the folder's own journal and mark still show. They may not contradict the operator.
fn records_inside(site: &Site, mark: &Mark, used: LastUsed) -> Result<Vec<State>, KeyError> {
    let mut records = Vec::new();
    for record in [database::peek(&site.folder), mark.state()] {
        match record {
            Ok(record) if record.keystore == site.keystore.uuid => records.push(record),
            // What cannot be read just now is not lost.
            Err(
                error @ (KeyError::LaterFormat { .. }
                | KeyError::Unrecorded { .. }
                | KeyError::Io { .. }),
            ) => {
                return Err(error);
            }
            _ => {}
        }
    }
    for record in &records {
        // An export that lost one of the two cannot be imported, so it may be recovered.
        if record.standing != Standing::Packed || records.len() == 2 {
            trust::check_active(&site.folder, record)?;
        }
        let LastUsed { slot, index } = record.last_used;
        for (what, known, stated) in [("slot", slot, used.slot), ("index", index, used.index)] {
            if let Some(known) = known.filter(|_| known > stated) {
                return usage(format!(
                    "the key's files show that {what} {known} was used, so the last used {what} \
                     is at least that"
                ));
            }
        }
    }
    Ok(records)
}

/// Brings the ledger up to date with the folders that can be found, such as a copy's original.
/// They may have signed under another `XDG_STATE_HOME`.
fn add_folders_in_reach(ledger: &mut Ledger, inside: &[State]) {
    let known = ledger.entries.iter().filter(|entry| !entry.may_sign().is_empty()).chain(inside);
    let signs_there = |found: &State| {
        found.place.zip(Place::of(found.path.as_ref()).ok()).is_some_and(|(a, b)| a.is(&b))
            && Stamps::read(found.path.as_ref())
                .is_ok_and(|stamps| !stamps.stopped && stamps.sequence <= found.sequence)
    };
    for found in known.filter_map(ledger::find).filter(signs_there).collect::<Vec<_>>() {
        let newer =
            |entry: &State| entry.standing != Standing::Stopped && entry.sequence < found.sequence;
        if ledger.entry(&found.journal).is_none_or(newer) {
            ledger.enter(&found);
        }
    }
}

/// Whether some record of this folder knows of every export that it has made.
fn is_current(inside: &[State], outside: &[State], place: &Place, stamps: &Stamps) -> bool {
    let newest =
        |record: &State| record.standing == Standing::Active && record.sequence >= stamps.sequence;
    if !outside.is_empty() {
        return outside.iter().any(|entry| entry.standing == Standing::Active)
            && inside.iter().chain(outside).any(newest);
    }
    let at_home =
        |record: &State| record.is_unadopted() || record.place.is_some_and(|one| one.is(place));
    !stamps.stopped && inside.iter().any(|record| newest(record) && at_home(record))
}

fn keep_closed(state: &mut State, record: &State) {
    state.pass(&record.passed);
    state.close_up_to(record.floor);
    // A counter key has no set of free slots, so all that the record has reached is closed.
    if record.held().on(Track::Counter).next().is_some() {
        state.close_up_to(LastUsed { slot: record.last_used.slot, index: None });
    }
    state.rise_to(record.last_used);
    state.descend_from(record);
}

/// Gives up the keys of each export that may be signing on another machine, unless the operator
/// is recovering that very export, as `is_meant` tells from it and the free keys.
fn leave_exports(
    state: &mut State,
    ledger: &Ledger,
    is_meant: impl Fn(&State, &Spans) -> bool,
) -> Result<(), KeyError> {
    let exports = ledger.entries.iter().filter(|entry| entry.standing == Standing::Packed);
    let away = exports.filter(|export| !is_meant(export, &state.free));
    let away = away.fold(Spans::default(), |all, export| all.with(&export.may_sign()));
    if !state.free.is_empty() && away.covers(&state.free) {
        let main = away.on(Track::Counter).next().map_or(Track::Xmss, |span| span.track);
        return usage(format!(
            "these one-time keys were exported; import that export. If it is lost, with whatever \
             was imported from it, name its keys with --range: they are {}",
            away.describe(main)
        ));
    }
    (state.free, state.passed) = (state.free.without(&away), state.passed.without(&away));
    Ok(())
}

/// What the old journal recorded, if it is this key's and can be read.
fn history(folder: &Path, inside: &[State]) -> Vec<Recorded> {
    let read = || {
        let database = database::connect(folder).ok()?;
        let old = database::load(&database, folder).ok()?;
        inside.iter().find(|record| record.journal == old.journal)?;
        database::history(&database, &old).ok()
    };
    read().unwrap_or_default()
}

fn replace_journal(folder: &Path, draft: &Path, state: &State) -> Result<(), KeyError> {
    // A rollback file left beside the new journal would be played into it.
    for name in [format!("{}-journal", database::FILE), database::FILE.to_owned()] {
        let (old, kept) = (folder.join(&name), format!("before-{}-{name}", state.journal));
        if old.try_exists().at(&old)? {
            fs::rename(&old, folder.join(kept)).at(&old)?;
        }
    }
    let path = folder.join(database::FILE);
    fs::rename(draft.join(database::FILE), &path).at(&path)?;
    disk::sync_folder(folder)
}
