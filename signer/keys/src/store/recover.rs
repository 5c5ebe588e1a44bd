//! A new journal from the operator's word, for a folder whose own cannot be trusted.
//!
//! Whatever record survives can only take more keys away. Every other folder on the machine that
//! holds the same keys is stopped before this one signs.

use std::fs;
use std::path::Path;

use super::error::{At, KeyError, Refusal, usage};
use super::journal::Site;
use super::ledger::Ledger;
use super::mark::Mark;
use super::place::Place;
use super::records::Records;
use super::stamps::Stamps;
use super::state::{LastUsed, Spans, Standing, State, Track};
use super::{database, disk, pledges, surviving_roots};

/// Which keys the operator says that the folder answers for.
pub enum Scope {
    /// Those that a current journal or mark shows.
    Recorded,
    /// All that the keystore allows, but for what the records show to be elsewhere.
    All,
    /// These, even if they were exported.
    Only(Spans),
}

const NO_RANGE: &str = "no current journal or mark says which one-time keys this folder holds; \
    give --range FIRST-LAST with its part of the key, or --range all if no other folder has a part";

/// Replaces the journal at `site` with one for the keys that lie past `used`.
///
/// `allowed` has the keys that its keystore was made with.
pub fn recover(
    site: &Site,
    allowed: &Spans,
    scope: &Scope,
    used: LastUsed,
) -> Result<(), KeyError> {
    let folder = &site.folder;
    let mut ledger = Ledger::open_to_recover(&site.key)?;
    let mut mark = Mark::create(folder)?;
    let (place, stamps) = (Place::of(folder)?, Stamps::read(folder)?);
    let records = Records::gather(site, (&mark, &place), &mut ledger)?;
    if records.all().any(|record| record.standing.is_retired()) {
        return Err(Refusal::Retired.into());
    }
    records.check_claim(used)?;
    if !records.all().any(|one| one.last_used.slot >= used.slot) {
        check_leaves_a_slot(used, allowed)?;
    }
    let range = match scope {
        Scope::Recorded if !records.is_current(&place, &stamps) => return usage(NO_RANGE),
        Scope::Only(named) if !named.meets(allowed) => {
            let runs = allowed.describe(main_track(named));
            return usage(format!("the range is outside {runs}, which this keystore was made for"));
        }
        Scope::Only(named) => named.within(allowed),
        Scope::Recorded | Scope::All => records.present(allowed),
    };
    let range = records.own().fold(range, |range, record| range.within(&record.held()));

    let mut state = State::new(&site.keystore.uuid, range.clone())?;
    state.close_up_to(used.max(stamps.last_used));
    records.keep_closed(&mut state);
    leave_exports(&mut state, &records, scope, &range)?;
    state.sequence =
        records.own().map(|record| record.sequence).fold(stamps.sequence, u64::max) + 1;
    (state.place, state.path) = (Some(place), site.path());

    let roots = surviving_roots::gather(site, &records)?;
    let draft = tempfile::tempdir_in(folder).at(folder)?;
    let earlier = site.history().unwrap_or_default();
    database::create(draft.path(), &state, |new| {
        pledges::add_roots(new, &roots)?;
        earlier.iter().try_for_each(|signed| database::record_earlier(new, signed))
    })?;
    // From here until the new journal is in place, no folder signs with these keys.
    for entry in &mut ledger.entries {
        let is_live = matches!(entry.standing, Standing::Active | Standing::Packed);
        if is_live && (records.is_own(entry) || entry.may_sign().meets(&state.held())) {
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

/// A floor is kept for good, so a mistyped one must not end the key. A counter key may go on with
/// another scheme.
pub fn check_leaves_a_slot(used: LastUsed, allowed: &Spans) -> Result<(), KeyError> {
    if main_track(allowed) == Track::Xmss && used.keys().covers(allowed) {
        return usage(format!(
            "that would close all the key's slots, {}, for good; check the number, or retire the key",
            allowed.describe(Track::Xmss)
        ));
    }
    Ok(())
}

/// Gives up the keys of each export, which may be signing on another machine, unless the operator
/// is recovering that very export.
fn leave_exports(
    state: &mut State,
    records: &Records,
    scope: &Scope,
    range: &Spans,
) -> Result<(), KeyError> {
    let is_meant = |export: &State| match scope {
        Scope::Only(_) => export.free.covers(&state.free),
        // Then the keystore is a part's, and came with this export and not with an earlier one.
        Scope::Recorded | Scope::All => {
            let left =
                |earlier: &State| earlier.standing == Standing::Exported && export.knows(earlier);
            export.held().covers(range)
                && !records.all().any(|one| left(one) && range.covers(&one.held()))
        }
    };
    let away = records.exports().filter(|export| !is_meant(export));
    let away = away.fold(Spans::default(), |all, export| all.with(&export.may_sign()));
    if !state.free.is_empty() && away.covers(&state.free) {
        return usage(format!(
            "these one-time keys were exported; import that export. If it is lost, with whatever \
             was imported from it, name its keys with --range: they are {}",
            away.describe(main_track(&away))
        ));
    }
    (state.free, state.passed) = (state.free.without(&away), state.passed.without(&away));
    Ok(())
}

/// The track whose numbers `--range` takes.
fn main_track(keys: &Spans) -> Track {
    keys.on(Track::Counter).next().map_or(Track::Xmss, |span| span.track)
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
