//! A band of levels of an XMSS tree, over a run of known nodes and the fillers beside them.

#![allow(missing_docs, reason = "internal to the workspace")]

use std::ops::Range;

use hq_suites::{Parent, TreeHash};
use rayon::prelude::*;

/// Few enough hashes to stay in cache, and enough to be worth another core.
const PARENTS_PER_TASK: usize = 512;

/// A node's level and its index in that level.
pub type Place = (usize, u32);

/// Where the nodes `first..=last` of `level` need a filler to have all their ancestors up to `top`.
pub fn filler_places(level: usize, top: usize, mut first: u32, mut last: u32) -> Vec<Place> {
    let mut places = Vec::new();
    for level in level..top {
        places.extend((first & 1 == 1).then(|| (level, first - 1)));
        places.extend((last & 1 == 0).then(|| (level, last + 1)));
        (first, last) = (first >> 1, last >> 1);
    }
    places
}

pub struct Tree<H: TreeHash> {
    lowest: usize,
    /// The index of each level's first node, and its nodes.
    layers: Vec<(u32, Vec<H::Digest>)>,
    root: H::Digest,
}

impl<H: TreeHash> Tree<H> {
    /// Hashes `nodes`, which start at `start`, up to their one ancestor at level `top`.
    /// `fillers` follow the order of [`filler_places`].
    pub fn build(
        hash: &H,
        par: &H::Par,
        start: Place,
        top: usize,
        mut nodes: Vec<H::Digest>,
        fillers: &[H::Digest],
    ) -> Self {
        let (lowest, mut first) = start;
        let (mut layers, mut fillers) = (Vec::new(), fillers.iter().copied());
        for level in lowest..top {
            if first & 1 == 1 {
                nodes.splice(..0, fillers.next());
                first -= 1;
            }
            if nodes.len() & 1 == 1 {
                nodes.extend(fillers.next());
            }
            let parents = parents(hash, par, (level + 1, first >> 1), nodes.as_chunks().0);
            layers.push((first, std::mem::replace(&mut nodes, parents)));
            first >>= 1;
        }
        Self { lowest, layers, root: nodes[0] }
    }

    pub fn root(&self) -> H::Digest {
        self.root
    }

    /// The levels that [`Self::node`] knows.
    pub fn levels(&self) -> Range<usize> {
        self.lowest..self.lowest + self.layers.len()
    }

    pub fn without_levels_below(mut self, level: usize) -> Self {
        Self { lowest: level, layers: self.layers.split_off(level - self.lowest), root: self.root }
    }

    /// The siblings above `slot` from level `lowest` on, which `bands` hold between them.
    pub fn path<const N: usize>(bands: &[&Self], slot: u32, lowest: usize) -> [H::Digest; N] {
        std::array::from_fn(|at| {
            let level = lowest + at;
            let band = bands.iter().find(|band| band.levels().contains(&level));
            band.expect("some band has each level").node((level, (slot >> level) ^ 1))
        })
    }

    /// A node that lies below the root, on or beside the known run.
    pub fn node(&self, (level, index): Place) -> H::Digest {
        let (first, nodes) = &self.layers[level - self.lowest];
        nodes[(index - first) as usize]
    }
}

fn parents<H: TreeHash>(
    hash: &H,
    par: &H::Par,
    start: Place,
    pairs: &[[H::Digest; 2]],
) -> Vec<H::Digest> {
    let (level, first) = start;
    let task = |(task, pairs): (usize, &[[H::Digest; 2]])| {
        let input = |(at, &children): (usize, &[H::Digest; 2])| {
            let index = first + (task * PARENTS_PER_TASK + at) as u32;
            Parent { par: *par, level, index, children }
        };
        hash.parents(pairs.iter().enumerate().map(input))
    };
    if pairs.len() <= PARENTS_PER_TASK {
        return task((0, pairs));
    }
    pairs.par_chunks(PARENTS_PER_TASK).enumerate().flat_map_iter(task).collect()
}
