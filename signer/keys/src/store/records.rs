//! Every surviving record of a key that a folder under recovery can find.

use super::error::{KeyError, Refusal, usage};
use super::journal::Site;
use super::ledger::{self, Ledger};
use super::mark::Mark;
use super::place::Place;
use super::stamps::Stamps;
use super::state::{LastUsed, Spans, Standing, State, Track};
use super::{database, trust};

pub struct Records {
    /// The folder's own journal and mark.
    inside: Vec<State>,
    /// The ledger's entries for those journals, or for any that this very folder has held.
    outside: Vec<State>,
    /// Its other entries.
    others: Vec<State>,
    /// Journals that lie where a record last saw them, and cannot sign there.
    strays: Vec<State>,
}

impl Records {
    /// Also enters each signer that it finds into `ledger`, such as a copy's original: it may have
    /// signed under another `XDG_STATE_HOME`. Fails if the key has left this folder or not arrived.
    pub fn gather(
        site: &Site,
        (mark, place): (&Mark, &Place),
        ledger: &mut Ledger,
    ) -> Result<Self, KeyError> {
        let inside = read_inside(site, mark)?;
        let found = ledger.entries.iter().chain(&inside).filter_map(ledger::find);
        let (signers, strays): (Vec<_>, Vec<_>) = found.partition(signs_at_its_path);
        for signer in signers {
            match ledger.entries.iter_mut().find(|entry| entry.journal == signer.journal) {
                Some(entry) if entry.standing == Standing::Stopped => {}
                Some(entry) if entry.sequence >= signer.sequence => {}
                Some(entry) => *entry = signer,
                None => ledger.entries.push(signer),
            }
        }
        for record in &inside {
            // An export is recovered only if it cannot be imported.
            let unusable = inside.len() < 2
                || (ledger.entry(&record.journal).is_none() && ledger.rival(record).is_some());
            if record.standing != Standing::Packed || !unusable {
                trust::check_active(&site.folder, record)?;
            }
        }
        let (outside, others): (Vec<_>, _) = ledger.entries.iter().cloned().partition(|entry| {
            let here = entry.place.is_some_and(|one| one.has_folder_of(place));
            inside.iter().any(|record| here || record.journal == entry.journal)
        });
        let has = |standing| outside.iter().any(|entry: &State| entry.standing == standing);
        let copied_from =
            |stray: &&State| inside.iter().any(|record| record.journal == stray.journal);
        let original_left =
            strays.iter().filter(copied_from).any(|stray| stray.standing == Standing::Exported);
        if (has(Standing::Exported) || original_left) && !has(Standing::Active) {
            return Err(Refusal::Exported.into());
        }
        Ok(Self { inside, outside, others, strays })
    }

    pub fn all(&self) -> impl Iterator<Item = &State> {
        [&self.inside, &self.outside, &self.others, &self.strays].into_iter().flatten()
    }

    /// The records that bound what the folder holds.
    pub fn own(&self) -> impl Iterator<Item = &State> {
        let same = |record: &State| self.inside.iter().any(|one| one.journal == record.journal);
        let newest = self
            .outside
            .iter()
            .filter(move |entry| entry.standing == Standing::Active || same(entry));
        self.inside.iter().chain(newest).chain(self.strays.iter().filter(move |stray| same(stray)))
    }

    pub fn is_own(&self, entry: &State) -> bool {
        self.outside.iter().any(|own| own.journal == entry.journal)
    }

    /// The exports that were made on this machine, and not imported here.
    pub fn exports(&self) -> impl Iterator<Item = &State> {
        self.others.iter().filter(|entry| entry.standing == Standing::Packed)
    }

    /// Those of `keys` that the records speak of. If they speak of some, the rest are elsewhere.
    pub fn present(&self, keys: &Spans) -> Spans {
        let held = self.all().fold(Spans::default(), |all, record| all.with(&record.held()));
        if held.meets(keys) { held.within(keys) } else { keys.clone() }
    }

    /// Fails if the folder's own files contradict the operator.
    pub fn check_claim(&self, used: LastUsed) -> Result<(), KeyError> {
        let LastUsed { slot, index } =
            self.inside.iter().map(|record| record.last_used).fold(used, LastUsed::max);
        for (what, known, stated) in [("slot", slot, used.slot), ("index", index, used.index)] {
            if let Some(known) = known.filter(|_| known > stated) {
                return usage(format!(
                    "the key's files show that {what} {known} was used, so the last used {what} \
                     is at least that"
                ));
            }
        }
        Ok(())
    }

    /// Whether some record of this folder knows of every export that it has made.
    pub fn is_current(&self, place: &Place, stamps: &Stamps) -> bool {
        let signs = |record: &State| record.standing == Standing::Active;
        let newest = |record: &State| signs(record) && record.sequence >= stamps.sequence;
        if !self.outside.is_empty() {
            return self.outside.iter().any(signs) && self.own().any(newest);
        }
        let at_home =
            |record: &State| record.is_unadopted() || record.place.is_some_and(|one| one.is(place));
        !stamps.stopped && self.inside.iter().any(|record| newest(record) && at_home(record))
    }

    /// Closes in `state` all that a record has passed, and makes it the heir of those records.
    pub fn keep_closed(&self, state: &mut State) {
        let range = state.held();
        for record in self.all().filter(|record| record.held().meets(&range)) {
            state.descend_from(record, record.sequence);
            // Where an heir holds the keys, it knows better which were only skipped.
            let heirs = self.all().filter(|heir| heir.knows(record));
            let keys = heirs.fold(record.held(), |keys, heir| keys.without(&heir.held()));
            if !keys.meets(&range) {
                continue;
            }
            state.pass(&record.passed.within(&keys));
            state.close_up_to(record.floor);
            // A counter key has no set of free slots, so all that the record has reached is closed.
            if keys.on(Track::Counter).next().is_some() {
                state.close_up_to(LastUsed { slot: record.last_used.slot, index: None });
            }
            state.rise_to(record.last_used);
        }
        if let Some(newest) = self.own().max_by_key(|record| record.sequence) {
            (state.signatures, state.exported_to) = (newest.signatures, newest.exported_to.clone());
        }
    }
}

fn read_inside(site: &Site, mark: &Mark) -> Result<Vec<State>, KeyError> {
    use KeyError::{Io, LaterFormat, Unrecorded};
    let mut records = Vec::new();
    for record in [database::peek(&site.folder), mark.state()] {
        match record {
            Ok(record) if record.keystore == site.keystore.uuid => records.push(record),
            // What cannot be read just now is not lost.
            Err(error @ (LaterFormat { .. } | Unrecorded { .. } | Io { .. })) => return Err(error),
            _ => {}
        }
    }
    Ok(records)
}

fn signs_at_its_path(found: &State) -> bool {
    let folder = found.path.as_ref();
    let in_place = found.place.zip(Place::of(folder).ok()).is_some_and(|(a, b)| a.is(&b));
    let fresh = |stamps: Stamps| !stamps.stopped && stamps.sequence <= found.sequence;
    found.standing == Standing::Active && in_place && Stamps::read(folder).is_ok_and(fresh)
}
