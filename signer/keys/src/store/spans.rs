//! Sets of one-time keys, as runs.

#![allow(missing_docs, reason = "internal to the workspace")]

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use strum::{VariantArray, VariantNames};

/// A part of a key that signs, with its own numbering.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    strum::Display,
    strum::IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[serde(into = "&str")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Track {
    /// XMSS one-time keys, numbered by slot.
    #[default]
    Xmss = 0,
    /// BPQS one-time keys, numbered by a counter.
    Counter = 1,
    /// SLH-DSA, which has no one-time keys.
    SlhDsa = 2,
}

hq_suites::names_and_codes!(Track, "track");

/// A message names no more runs than this.
const MOST_NAMED: usize = 8;

/// One-time keys in a row, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub track: Track,
    pub first: u32,
    pub last: u32,
}

/// Ascending runs that neither overlap nor touch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Span>")]
pub struct Spans(Vec<Span>);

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

impl Spans {
    pub fn of(track: Track, range: RangeInclusive<u32>) -> Self {
        [Span::new(track, range)].into_iter().collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = Span> {
        self.0.iter().copied()
    }

    pub fn on(&self, track: Track) -> impl Iterator<Item = Span> {
        self.iter().filter(move |span| span.track == track)
    }

    pub const fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(Span::count).sum()
    }

    pub fn with(&self, other: &Self) -> Self {
        self.iter().chain(other.iter()).collect()
    }

    pub fn within(&self, other: &Self) -> Self {
        self.iter().flat_map(|span| other.overlaps_of(span)).collect()
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut kept = Vec::new();
        for span in self.iter() {
            let mut next = Some(span.first);
            for gone in other.overlaps_of(span) {
                let before = next.zip(gone.first.checked_sub(1));
                kept.extend(before.map(|(first, last)| Span { first, last, ..span }));
                next = gone.last.checked_add(1);
            }
            kept.extend(next.map(|first| Span { first, ..span }));
        }
        kept.into_iter().collect()
    }

    pub fn meets(&self, other: &Self) -> bool {
        !self.within(other).is_empty()
    }

    pub fn covers(&self, other: &Self) -> bool {
        other.without(self).is_empty()
    }

    /// A superset with at most `most` runs on a track, made by filling the narrowest gaps.
    pub fn coarsened(&self, most: usize) -> Self {
        let gap = |pair: &[Span]| {
            (pair[0].track == pair[1].track).then(|| Span {
                last: pair[1].first,
                first: pair[0].last,
                ..pair[0]
            })
        };
        let mut gaps: Vec<_> = self.0.windows(2).filter_map(gap).collect();
        gaps.sort_by_key(|gap| std::cmp::Reverse(gap.count()));
        self.iter().chain(gaps.into_iter().skip(most - 1)).collect()
    }

    /// A subset with the `most` highest runs of each track.
    pub fn highest(&self, most: usize) -> Self {
        self.0
            .chunk_by(|a, b| a.track == b.track)
            .flat_map(|runs| runs.iter().rev().take(most).copied())
            .collect()
    }

    /// "0-9, 20-29", with only the highest runs if there are many.
    pub fn describe(&self, track: Track) -> String {
        describe_runs(&self.on(track).map(|span| (span.first, span.last)).collect::<Vec<_>>())
    }

    fn overlaps_of(&self, span: Span) -> impl Iterator<Item = Span> {
        let before = |own: &Span| (own.track as u8, own.last) < (span.track as u8, span.first);
        self.0[self.0.partition_point(before)..].iter().map_while(move |own| own.overlap(&span))
    }
}

pub fn describe_runs(runs: &[(u32, u32)]) -> String {
    let (lower, named) = runs.split_at(runs.len().saturating_sub(MOST_NAMED));
    let named: Vec<_> = named.iter().map(|(first, last)| format!("{first}-{last}")).collect();
    match lower.len() {
        _ if runs.is_empty() => "none".to_owned(),
        0 => named.join(", "),
        more => format!("{}, and {more} lower runs", named.join(", ")),
    }
}

/// Takes runs in any order, and drops those that end before they start.
impl FromIterator<Span> for Spans {
    fn from_iter<I: IntoIterator<Item = Span>>(spans: I) -> Self {
        let mut spans: Vec<_> = spans.into_iter().filter(|span| span.first <= span.last).collect();
        spans.sort_by_key(|span| (span.track as u8, span.first));
        spans.dedup_by(|next, run| {
            let joins = next.track == run.track && next.first <= run.last.saturating_add(1);
            if joins {
                run.last = run.last.max(next.last);
            }
            joins
        });
        Self(spans)
    }
}

impl TryFrom<Vec<Span>> for Spans {
    type Error = &'static str;

    fn try_from(spans: Vec<Span>) -> Result<Self, Self::Error> {
        let possible = spans.iter().all(|span| span.first <= span.last);
        possible.then(|| spans.into_iter().collect()).ok_or("it holds an impossible range")
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::{Span, Spans, Track};

    fn keys(spans: &Spans) -> BTreeSet<(u8, u32)> {
        spans
            .iter()
            .flat_map(|span| (span.first..=span.last).map(move |at| (span.track as u8, at)))
            .collect()
    }

    #[test]
    fn runs_behave_as_the_sets_that_they_stand_for() {
        let mut random = fastrand::Rng::with_seed(13);
        for base in [0, u32::MAX - 23].into_iter().cycle().take(2000) {
            let [a, b] = [(); 2].map(|()| {
                let count = random.usize(..6);
                let span = |_| {
                    let track = if random.bool() { Track::Xmss } else { Track::Counter };
                    let first = base + random.u32(..24);
                    Span::new(track, first..=first.saturating_add(random.u32(..6)))
                };
                (0..count).map(span).collect::<Spans>()
            });
            assert_eq!(keys(&a.with(&b)), &keys(&a) | &keys(&b));
            assert_eq!(keys(&a.within(&b)), &keys(&a) & &keys(&b));
            assert_eq!(keys(&a.without(&b)), &keys(&a) - &keys(&b));
            assert_eq!(a.count(), keys(&a).len() as u64);
            assert!(a.coarsened(2).covers(&a) && a.coarsened(2).on(Track::Xmss).count() <= 2);
            assert!(a.covers(&a.highest(1)) && a.highest(1).on(Track::Xmss).count() <= 1);
            assert_eq!((&a.coarsened(6), &a.highest(6)), (&a, &a));
        }
    }
}
