//! Which one-time keys a journal may still use. Every change here only takes keys away.

#![allow(missing_docs, reason = "internal to the workspace")]

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::error::{KeyError, Refusal, usage};
use super::keystore::{Keystore, random_uuid};

hq_scheme::named_enum! {
    /// A part of a key that signs, with its own numbering.
    Track, "track" {
        /// XMSS one-time keys, numbered by slot.
        #[default]
        Xmss = 0, "xmss";
        /// BPQS one-time keys, numbered by a counter.
        Counter = 1, "counter";
        /// SLH-DSA, which has no one-time keys.
        SlhDsa = 2, "slh-dsa";
    }
}

/// What a key may have signed with before, by its operator's word. `None` is "never".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct LastUsed {
    /// The highest slot.
    pub slot: Option<u32>,
    /// The highest value of a BPQS key's counter.
    pub index: Option<u32>,
}

/// Unused one-time keys, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub track: Track,
    pub first: u32,
    pub last: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Active,
    /// Made by an export from the journal named, which may not have let go yet.
    ArrivingFrom(String),
    Exported,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    pub version: u32,
    /// This journal's own id.
    pub journal: String,
    /// The `uuid` of the keystore that it speaks for.
    pub keystore: String,
    /// Grows with every change, so an older copy has a lower one.
    pub sequence: u64,
    pub standing: Standing,
    pub signatures: u64,
    pub last_used: LastUsed,
    /// Disjoint, and ascending within a track.
    pub free: Vec<Span>,
    /// The journals that this one has handed keys to.
    pub exported_to: Vec<String>,
}

impl Span {
    pub fn new(track: Track, range: RangeInclusive<u32>) -> Self {
        Self { track, first: *range.start(), last: *range.end() }
    }

    pub fn count(&self) -> u64 {
        u64::from(self.last - self.first) + 1
    }

    fn overlap(&self, other: &Self) -> Option<Self> {
        let (first, last) = (self.first.max(other.first), self.last.min(other.last));
        (self.track == other.track && first <= last).then_some(Self { first, last, ..*self })
    }
}

impl State {
    pub const VERSION: u32 = 1;

    pub fn new(keystore: &Keystore, free: Vec<Span>) -> Result<Self, KeyError> {
        Ok(Self {
            version: Self::VERSION,
            journal: random_uuid()?,
            keystore: keystore.uuid.clone(),
            sequence: 0,
            standing: Standing::Active,
            signatures: 0,
            last_used: LastUsed::default(),
            free,
            exported_to: Vec::new(),
        })
    }

    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let state: Self = serde_json::from_str(text).map_err(|error| error.to_string())?;
        if state.version != Self::VERSION {
            return Err(format!("its format version is {}, not {}", state.version, Self::VERSION));
        }
        if state.free.iter().any(|span| span.first > span.last) || state.sequence >> 62 > 0 {
            return Err("it holds an impossible range or count".to_owned());
        }
        Ok(state)
    }

    pub(super) fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a state is plain data")
    }

    pub fn spans(&self, track: Track) -> impl Iterator<Item = &Span> {
        self.free.iter().filter(move |span| span.track == track)
    }

    pub fn remaining(&self, track: Track) -> u64 {
        self.spans(track).map(Span::count).sum()
    }

    pub fn total_remaining(&self) -> u64 {
        self.free.iter().map(Span::count).sum()
    }

    /// "0-9, 20-29".
    pub fn describe(&self, track: Track) -> String {
        let spans: Vec<_> = self.spans(track).map(|s| format!("{}-{}", s.first, s.last)).collect();
        if spans.is_empty() { "none".to_owned() } else { spans.join(", ") }
    }

    /// Takes the key for `slot` from the first of `tracks` that has keys left.
    pub(super) fn take(&mut self, tracks: &[Track], slot: u32) -> Result<(Track, u64), Refusal> {
        let open = |&track: &Track| track == Track::SlhDsa || self.remaining(track) > 0;
        let track = tracks.iter().copied().find(open).ok_or(Refusal::Spent)?;
        let index = match track {
            Track::SlhDsa => None,
            Track::Counter => self.spans(track).map(|span| span.first).min(),
            Track::Xmss if self.holds(Span::new(track, slot..=slot)) => Some(slot),
            Track::Xmss => return Err(Refusal::OutOfRange { slot, free: self.describe(track) }),
        };
        if let Some(index) = index {
            self.remove(Span::new(track, 0..=index));
        }
        // An XMSS key inside a BPQS key loses the slots that the counter has passed.
        if let Some(before) = slot.checked_sub(1) {
            self.remove(Span::new(Track::Xmss, 0..=before));
        }
        self.last_used.slot = self.last_used.slot.max(Some(slot));
        if track == Track::Counter {
            self.last_used.index = index;
        }
        self.signatures += 1;
        Ok((track, index.map_or(self.sequence, u64::from)))
    }

    /// Gives up everything up to `used`.
    pub fn skip_to(&mut self, used: LastUsed) {
        for (track, last) in [(Track::Xmss, used.slot), (Track::Counter, used.index)] {
            last.into_iter().for_each(|last| self.remove(Span::new(track, 0..=last)));
        }
        self.last_used = used;
    }

    /// Gives up `span`, all of which must be free.
    pub(super) fn carve(&mut self, span: Span) -> Result<(), KeyError> {
        if span.first > span.last || !self.holds(span) {
            let (Span { first, last, track }, free) = (span, self.describe(span.track));
            return usage(format!("{first}-{last} is not within the unused {track} keys: {free}"));
        }
        self.remove(span);
        Ok(())
    }

    /// Gives up whatever is not in `allowed`.
    pub(super) fn restrict(&mut self, allowed: &[Span]) {
        let within = |span: Span| allowed.iter().filter_map(move |other| span.overlap(other));
        self.free = self.free.iter().copied().flat_map(within).collect();
    }

    fn holds(&self, wanted: Span) -> bool {
        self.free.iter().any(|span| span.overlap(&wanted) == Some(wanted))
    }

    fn remove(&mut self, gone: Span) {
        let pieces = |&span: &Span| match span.overlap(&gone) {
            None => [Some(span), None],
            Some(Span { first, last, .. }) => [
                (span.first < first).then(|| Span { last: first - 1, ..span }),
                (last < span.last).then(|| Span { first: last + 1, ..span }),
            ],
        };
        self.free = self.free.iter().flat_map(pieces).flatten().collect();
    }
}
