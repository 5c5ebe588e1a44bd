//! An XMSS key for a range of slots: a bottom tree for each 65,536 of them, under one top tree.

use std::ops::RangeInclusive;

use super::field::xmss::{HEIGHT, Signature, context};
use super::field::{Digest, Hasher, Key, tweak};
use hq_scheme::{Message, Suite};

use super::lean::LeanSecret;
use super::prf::Prf;
use super::tree::{self, Place, Tree};
use super::wots::OneTimeKeys;
use crate::seed::Seed;

/// The level of the bottom trees' roots.
pub const SPLIT: usize = 16;

/// Where the top tree of a key for `slots` has fillers.
pub fn top_filler_places(slots: &RangeInclusive<u32>) -> Vec<Place> {
    tree::filler_places(SPLIT, HEIGHT, slots.start() >> SPLIT, slots.end() >> SPLIT)
}

pub struct XmssSecret {
    keys: OneTimeKeys,
    /// Never empty.
    slots: RangeInclusive<u32>,
}

impl XmssSecret {
    pub fn new(suite: Suite, seed: &Seed, slots: RangeInclusive<u32>) -> Self {
        Self { keys: OneTimeKeys::new(suite, &seed.child("xmss", &[])), slots }
    }

    /// `slots` are whole bottom trees, and `secret` has the fillers of [`top_filler_places`].
    pub fn imported(suite: Suite, secret: LeanSecret, slots: RangeInclusive<u32>) -> Self {
        let (hasher, par) = (Hasher::of(suite), secret.par);
        Self { keys: OneTimeKeys { hasher, par, prf: Prf::Lean(secret) }, slots }
    }

    /// The numbers of the key's bottom trees.
    pub fn bottoms(&self) -> RangeInclusive<u32> {
        self.slots.start() >> SPLIT..=self.slots.end() >> SPLIT
    }

    /// The key's slots in bottom tree `number`.
    pub fn slots_of(&self, number: u32) -> RangeInclusive<u32> {
        let first = number << SPLIT;
        first.max(*self.slots.start())..=(first | ((1 << SPLIT) - 1)).min(*self.slots.end())
    }

    /// The leaves of some slots, which are nearly all the work of making a key.
    pub fn leaves(&self, slots: RangeInclusive<u32>) -> Vec<Digest> {
        let (first, last) = slots.into_inner();
        self.keys.leaves((last - first) as usize + 1, |at| context(first + at as u32))
    }

    pub fn bottom(&self, number: u32, leaves: Vec<Digest>) -> Tree {
        self.tree((0, *self.slots_of(number).start()), SPLIT, leaves)
    }

    /// The top tree over the roots of all bottom trees.
    pub fn top(&self, roots: Vec<Digest>) -> Tree {
        self.tree((SPLIT, *self.bottoms().start()), HEIGHT, roots)
    }

    pub fn public_key(&self, top: &Tree) -> Key {
        Key { root: top.root(), par: self.keys.par }
    }

    /// `bottom` is the tree that holds `slot`.
    pub fn sign(&self, top: &Tree, bottom: &Tree, slot: u32, message: &Message) -> Signature {
        let wots = self.keys.sign_slot(slot, message);
        let path = std::array::from_fn(|level| {
            (if level < SPLIT { bottom } else { top }).node((level, (slot >> level) ^ 1))
        });
        Signature { wots, path }
    }

    fn tree(&self, start: Place, top: usize, nodes: Vec<Digest>) -> Tree {
        let (level, first) = start;
        let places = tree::filler_places(level, top, first, first + (nodes.len() - 1) as u32);
        let tweaks: Vec<_> = places.iter().map(|&(level, at)| tweak::tree(level, at)).collect();
        let fillers = match &self.keys.prf {
            Prf::Keyed(prf) => prf.fillers(self.keys.hasher, &tweaks),
            // Its bottom trees are complete, and take none of these.
            Prf::Lean(secret) => secret.top_fillers.clone(),
        };
        Tree::build(self.keys.hasher, &self.keys.par, start, top, nodes, &fillers)
    }
}

/// A key whose slots lie in one bottom tree, held whole in memory.
pub struct SmallXmss {
    secret: XmssSecret,
    bottom: Tree,
    top: Tree,
}

impl SmallXmss {
    pub fn new(secret: XmssSecret) -> Self {
        let number = *secret.bottoms().start();
        let bottom = secret.bottom(number, secret.leaves(secret.slots_of(number)));
        let top = secret.top(vec![bottom.root()]);
        Self { secret, bottom, top }
    }

    pub fn public_key(&self) -> Key {
        self.secret.public_key(&self.top)
    }

    pub fn sign(&self, slot: u32, message: &Message) -> Signature {
        self.secret.sign(&self.top, &self.bottom, slot, message)
    }
}
