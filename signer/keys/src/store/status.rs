//! How much of a key is left, and when its operator should hear about it.

use std::fmt;

use hq_scheme::{Kind, PublicKey, Suite, Unprovable};
use serde::Serialize;

use super::KeyError;
use super::folder::KeyFolder;
use super::journal::Journal;
use super::scheme::Scheme;
use super::state::{Standing, State, Track};
use crate::shape::{Fallback, Mode};

/// A week of 4-second slots: time enough to register a new key.
const NOTICE: u64 = 151_200;

/// A key and its journal, as of one moment.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// The key's suite.
    pub suite: Suite,
    /// The key's kind.
    pub kind: Kind,
    /// The key, as its keystore states it.
    pub public_key: PublicKey,
    /// A BPQS key's mode.
    pub mode: Option<Mode>,
    /// A BPQS key's height.
    pub height: Option<u8>,
    /// The other scheme in a BPQS key.
    pub fallback: Option<Fallback>,
    /// False in an export, in the folder that a key has left, and in one that it has not reached yet.
    pub active: bool,
    /// How many signatures the journal has recorded.
    pub used: u64,
    /// How many one-time keys this folder may still use, those of skipped slots included.
    pub remaining: u64,
    /// The highest slot signed at.
    pub last_used_slot: Option<u32>,
    /// The highest value of a BPQS key's counter that signed.
    pub last_used_index: Option<u32>,
    /// Each part of the key that has one-time keys.
    pub ranges: Vec<Capacity>,
    /// What the operator should know.
    pub warnings: Vec<Warning>,
}

/// The one-time keys of one part of a key. Ranges include both ends.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Capacity {
    /// Whether the numbers are slots or counter values.
    pub track: Track,
    /// The first of the whole key's.
    pub first: u32,
    /// The last of the whole key's.
    pub last: u32,
    /// The first and last of each run that this folder may still use.
    pub free: Vec<(u32, u32)>,
    /// How many those are.
    pub remaining: u64,
}

/// Something that does not stop the key today.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// This many one-time keys are left for later slots: a tenth of the key or less, and at most 151,200.
    NearEnd(u64),
    /// This many more signatures can be proved, and later ones cannot.
    NearProvableEnd(u64),
    /// No proof can take the signature just made.
    Unprovable(Unprovable),
    /// A tree could not be cached, and the next run will compute it again.
    CacheNotSaved(String),
}

impl Status {
    pub(super) fn new(folder: &KeyFolder, journal: &Journal) -> Result<Self, KeyError> {
        let (scheme, state, free) = (&folder.scheme, journal.state(), journal.free()?);
        let ranges = scheme.spans().into_iter().map(|all| Capacity {
            track: all.track,
            first: all.first,
            last: all.last,
            free: free.on(all.track).map(|span| (span.first, span.last)).collect(),
            remaining: free.on(all.track).map(|span| span.count()).sum(),
        });
        let active = state.standing == Standing::Active;
        Ok(Self {
            suite: scheme.suite,
            kind: scheme.kind(),
            public_key: folder.public_key().clone(),
            mode: scheme.shape.map(|shape| shape.mode),
            height: scheme.shape.map(|shape| shape.height),
            fallback: scheme.fallback,
            active,
            used: state.signatures,
            remaining: free.count(),
            last_used_slot: state.last_used.slot,
            last_used_index: state.last_used.index,
            ranges: ranges.collect(),
            warnings: if active { warnings(scheme, state, journal.ahead()?) } else { Vec::new() },
        })
    }
}

/// The warning for a key of `total` one-time keys that has only `ahead` left for later slots.
pub fn near_end(ahead: u64, total: u64) -> Option<Warning> {
    near(ahead, total).then_some(Warning::NearEnd(ahead))
}

fn near(left: u64, total: u64) -> bool {
    left <= (total / 10).clamp(1, NOTICE)
}

pub(super) fn warnings(scheme: &Scheme, state: &State, ahead: u64) -> Vec<Warning> {
    let stateless = scheme.fallback == Some(Fallback::SlhDsa);
    let mut warnings =
        Vec::from_iter(near_end(ahead, scheme.whole().count()).filter(|_| !stateless));
    if let Some(shape) = scheme.shape.filter(|one| stateless || one.provable() < one.capacity()) {
        let end = u64::from(shape.provable());
        let below = |first: u32, count: u64| end.saturating_sub(first.into()).min(count);
        let left = state.free.on(Track::Counter).map(|span| below(span.first, span.count())).sum();
        if near(left, end) {
            warnings.push(Warning::NearProvableEnd(left));
        }
    }
    warnings
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let renew = "generate and register a new key";
        match self {
            Self::NearEnd(0) => {
                write!(f, "the key is spent, but for any slots that it skipped; {renew}")
            }
            Self::NearEnd(left) => write!(f, "the key is near its end, with {left} left; {renew}"),
            Self::NearProvableEnd(0) => {
                write!(f, "the key's next signatures will verify but cannot be proved; {renew}")
            }
            Self::NearProvableEnd(left) => {
                write!(f, "only {left} more of the key's signatures can be proved; {renew}")
            }
            Self::Unprovable(reason) => reason.fmt(f),
            Self::CacheNotSaved(reason) => write!(f, "the tree cache was not saved: {reason}"),
        }
    }
}

impl Serialize for Warning {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
