//! The two ways to a new journal for an old key: from another journal, and from the operator's word.
//!
//! An export takes three durable steps: the new folder appears, unable to sign; the source lets go;
//! the new folder is switched on. At no time can both sign, and repeating the export finishes it.

use std::fs;
use std::path::Path;

use super::disk::{self, Draft};
use super::error::{At, KeyError, usage};
use super::journal::{self, Journal};
use super::keystore::Keystore;
use super::mark::Mark;
use super::state::{LastUsed, Span, Standing, State};

/// Moves `span`, or everything, from the journal of `source` to a new folder that `fill` completes.
pub fn export(
    source: &Path,
    keystore: &Keystore,
    destination: &Path,
    span: Option<Span>,
    fill: impl FnOnce(&Path, &State) -> Result<(), KeyError>,
) -> Result<(), KeyError> {
    Journal::open(source, keystore)?.change(|_, state| {
        let waiting = Standing::ArrivingFrom(state.journal.clone());
        match journal::peek(destination).ok().filter(|found| found.standing == waiting) {
            Some(found) if state.exported_to.contains(&found.journal) => return Ok(()),
            // The source never let go, so that folder holds nothing.
            Some(_) => fs::remove_dir_all(destination).at(destination)?,
            None => {}
        }
        journal::check_active(source, state)?;
        let draft = Draft::new(destination)?;
        let mut arriving = State { standing: waiting, ..State::new(keystore, Vec::new())? };
        if let Some(span) = span {
            state.carve(span)?;
            arriving.free.push(span);
        } else {
            copy_history(source, draft.path())?;
            (arriving.signatures, arriving.last_used) = (state.signatures, state.last_used);
            arriving.sequence = state.sequence;
            arriving.free = std::mem::take(&mut state.free);
            state.standing = Standing::Exported;
        }
        fill(draft.path(), &arriving)?;
        Journal::create(draft.path(), &arriving)?;
        draft.finish()?;
        state.exported_to.push(arriving.journal);
        Ok(())
    })?;
    Journal::open(destination, keystore)?.change(|_, state| {
        if matches!(state.standing, Standing::ArrivingFrom(_)) {
            state.standing = Standing::Active;
        }
        Ok(())
    })
}

/// Closing the file drops SQLite's own lock on it, but the caller holds the key's.
fn copy_history(source: &Path, destination: &Path) -> Result<(), KeyError> {
    let (from, to) = (source.join(journal::FILE), destination.join(journal::FILE));
    fs::copy(from, &to).and_then(|_| fs::File::options().write(true).open(&to)?.sync_all()).at(&to)
}

/// Replaces the journal with one for the keys of `free` that lie past `used`.
///
/// Whatever the old journal and the mark still show can only take more keys away.
pub fn recover(
    folder: &Path,
    keystore: &Keystore,
    free: Vec<Span>,
    used: LastUsed,
) -> Result<(), KeyError> {
    let mut mark = Mark::lock(folder)?;
    let mut state = State::new(keystore, free)?;
    let witnesses = [journal::peek(folder).ok(), mark.state().ok().flatten()];
    for old in witnesses.iter().flatten().filter(|old| old.keystore == keystore.uuid) {
        journal::check_active(folder, old)?;
        let LastUsed { slot, index } = old.last_used;
        for (what, known, stated) in [("slot", slot, used.slot), ("index", index, used.index)] {
            if let Some(known) = known.filter(|_| known > stated) {
                return usage(format!(
                    "the key's files show that {what} {known} was used, so the last used {what} \
                     is at least that"
                ));
            }
        }
        state.restrict(&old.free);
        state.signatures = state.signatures.max(old.signatures);
    }
    state.skip_to(used);
    let draft = tempfile::tempdir_in(folder).at(folder)?;
    Journal::create(draft.path(), &state)?;
    // From here until the rename, the old journal is foreign and nothing signs.
    mark.set(&state)?;
    // A rollback file left beside the new journal would be played into it.
    for name in [format!("{}-journal", journal::FILE), journal::FILE.to_owned()] {
        let (old, kept) = (folder.join(&name), format!("before-{}-{name}", state.journal));
        if old.try_exists().at(&old)? {
            fs::rename(&old, folder.join(kept)).at(&old)?;
        }
    }
    let path = folder.join(journal::FILE);
    fs::rename(draft.path().join(journal::FILE), &path).at(&path)?;
    disk::sync_folder(folder)
}
