//! An XMSS key for a range of slots: a bottom tree for each 65,536 of them, under one top tree.

use std::ops::RangeInclusive;

use hq_scheme::Message;
use hq_suites::xmss::{HEIGHT, Signature};
use hq_suites::{Key, OneTimeUse, SigningHash};

use super::lean::{LeanPrf, LeanSecret};
use super::tree::{self, Place, Tree};
use super::wots::{OneTimeKeys, SuiteHash};
use crate::seed::Seed;

/// The level of the bottom trees' roots.
pub const SPLIT: usize = 16;

/// Where the top tree of a key for `slots` has fillers.
pub fn top_filler_places(slots: &RangeInclusive<u32>) -> Vec<Place> {
    tree::filler_places(SPLIT, HEIGHT, slots.start() >> SPLIT, slots.end() >> SPLIT)
}

pub struct XmssSecret<H: SigningHash> {
    hash: &'static H,
    par: H::Par,
    source: Source<H>,
    /// Never empty.
    slots: RangeInclusive<u32>,
}

enum Source<H: SigningHash> {
    Seed(OneTimeKeys<H>),
    Imported { keys: OneTimeKeys<H, LeanPrf>, top_fillers: Vec<H::Digest> },
}

impl<H: SigningHash> XmssSecret<H> {
    pub fn new(suite: &SuiteHash<H>, seed: &Seed, slots: RangeInclusive<u32>) -> Self {
        let keys = OneTimeKeys::new(suite, &seed.child("xmss", &[]));
        Self { hash: keys.hash, par: keys.par, source: Source::Seed(keys), slots }
    }

    /// `slots` are whole bottom trees, and `secret` has the fillers of [`top_filler_places`].
    pub fn imported(hash: &'static H, secret: LeanSecret<H>, slots: RangeInclusive<u32>) -> Self {
        let LeanSecret { prf, par, top_fillers } = secret;
        let source = Source::Imported { keys: OneTimeKeys { hash, par, prf }, top_fillers };
        Self { hash, par, source, slots }
    }

    /// The numbers of the key's bottom trees.
    pub fn bottoms(&self) -> RangeInclusive<u32> {
        self.slots.start() >> SPLIT..=self.slots.end() >> SPLIT
    }

    /// The key's slots in bottom tree `number`.
    pub fn slots_of(&self, number: u32) -> RangeInclusive<u32> {
        self.slots_below((SPLIT, number))
    }

    /// The key's slots below a node of a bottom tree.
    pub fn slots_below(&self, (level, index): Place) -> RangeInclusive<u32> {
        let first = index << level;
        first.max(*self.slots.start())..=(first | ((1 << level) - 1)).min(*self.slots.end())
    }

    /// The leaves of some slots, which are nearly all the work of making a key.
    pub fn leaves(&self, slots: RangeInclusive<u32>) -> Vec<H::Digest> {
        let (first, last) = slots.into_inner();
        let (count, slot) = ((last - first) as usize + 1, |at: usize| first + at as u32);
        match &self.source {
            Source::Seed(keys) => keys.leaves(count, |at| H::context(OneTimeUse::Slot(slot(at)))),
            Source::Imported { keys, .. } => keys.leaves(count, slot),
        }
    }

    pub fn bottom(&self, number: u32, leaves: Vec<H::Digest>) -> Tree<H> {
        self.tree((0, *self.slots_of(number).start()), SPLIT, leaves)
    }

    /// The top tree over the roots of all bottom trees.
    pub fn top(&self, roots: Vec<H::Digest>) -> Tree<H> {
        self.tree((SPLIT, *self.bottoms().start()), HEIGHT, roots)
    }

    pub fn public_key(&self, top: &Tree<H>) -> Key<H> {
        Key { root: top.root(), par: self.par }
    }

    /// `bands` hold every level above `slot` between them.
    pub fn sign(&self, bands: &[&Tree<H>], slot: u32, message: &Message) -> Signature<H> {
        let wots = match &self.source {
            Source::Seed(keys) => keys.sign_slot(slot, message),
            Source::Imported { keys, .. } => keys.sign_slot(slot, message),
        };
        Signature { wots, path: Tree::path(bands, slot, 0) }
    }

    /// The band from `nodes`, which start at `start`, up to their one ancestor at level `top`.
    pub fn tree(&self, start: Place, top: usize, nodes: Vec<H::Digest>) -> Tree<H> {
        let (level, first) = start;
        let places = tree::filler_places(level, top, first, first + (nodes.len() - 1) as u32);
        let fillers = match &self.source {
            Source::Seed(keys) => self.hash.fillers(&keys.prf.0, &places),
            // Its bottom trees are complete, and take none of these.
            Source::Imported { top_fillers, .. } => top_fillers.clone(),
        };
        Tree::build(self.hash, &self.par, start, top, nodes, &fillers)
    }
}

/// A key whose slots lie in one bottom tree, held whole in memory.
pub struct SmallXmss<H: SigningHash> {
    secret: XmssSecret<H>,
    bottom: Tree<H>,
    top: Tree<H>,
}

impl<H: SigningHash> SmallXmss<H> {
    pub fn new(secret: XmssSecret<H>) -> Self {
        let number = *secret.bottoms().start();
        let bottom = secret.bottom(number, secret.leaves(secret.slots_of(number)));
        let top = secret.top(vec![bottom.root()]);
        Self { secret, bottom, top }
    }

    pub fn public_key(&self) -> Key<H> {
        self.secret.public_key(&self.top)
    }

    pub fn sign(&self, slot: u32, message: &Message) -> Signature<H> {
        self.secret.sign(&[&self.bottom, &self.top], slot, message)
    }
}
