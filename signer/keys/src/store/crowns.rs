//! The upper halves of the bottom trees that a key has in memory.
//!
//! A whole bottom tree takes megabytes, too much for each of hundreds of keys. So memory holds its
//! *crown*, the levels from [`TWIG`] up, and the one *twig* below it that signed last.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock, Weak};

use crate::construction::xmss::SPLIT;

/// The level of the twigs' roots. Halfway up, a crown and a twig are smallest together.
pub const TWIG: usize = SPLIT / 2;

/// By the bottom tree's number.
pub struct Crowns<T>(BTreeMap<u32, Arc<OnceLock<T>>>);

impl<T> Crowns<T> {
    pub const fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// Where the crown of tree `number` is, or goes.
    pub fn place(&mut self, number: u32) -> &OnceLock<T> {
        self.0.entry(number).or_default()
    }

    /// The place for a job to fill, unless it is full or another job has it.
    pub fn claim(&mut self, number: u32) -> Option<Weak<OnceLock<T>>> {
        let place = self.0.entry(number).or_default();
        (place.get().is_none() && Arc::weak_count(place) == 0).then(|| Arc::downgrade(place))
    }

    pub fn forget_before(&mut self, number: u32) {
        self.0 = self.0.split_off(&number);
    }
}
