//! The Merkle tree over a committee's (kind, key) leaves, which proofs open.

use std::borrow::Borrow;
use std::ops::Range;

use rayon::prelude::*;

use crate::{Key, Kind, NodeInput, TweakableHash, Value};

const HASHES_PER_TASK: usize = 256;

/// How far below the root the leaves of `members` members are.
pub const fn depth(members: usize) -> usize {
    members.next_power_of_two().trailing_zeros() as usize
}

/// Every node above at least one member. All others are zero, which has no known preimage.
#[derive(Clone, Debug)]
pub struct Roster<D> {
    /// Root first.
    layers: Vec<Vec<D>>,
}

impl<D: Value> Roster<D> {
    pub fn new<H: TweakableHash<Digest = D>>(
        hash: &H,
        members: impl Iterator<Item = (Kind, impl Borrow<Key<H>> + Sync)>,
    ) -> Self {
        let members: Vec<_> = members.collect();
        let leaves = |range: Range<usize>| {
            let members = members[range].iter();
            hash.node_hashes(
                members.map(|(kind, key)| NodeInput::Member { kind: *kind, key: *key.borrow() }),
            )
        };
        Self::build(members.len(), leaves, |depth, first, pairs| {
            let input = |(index, &children)| NodeInput::Committee { depth, index, children };
            hash.node_hashes((first..).zip(pairs).map(input))
        })
    }

    /// `leaves` hashes some members. `parents` takes a depth, the index of a node there, and the
    /// children of that node and of those after it.
    pub(crate) fn build(
        members: usize,
        leaves: impl Fn(Range<usize>) -> Vec<D> + Sync,
        parents: impl Fn(usize, usize, &[[D; 2]]) -> Vec<D> + Sync,
    ) -> Self {
        let mut layers = vec![hash_layer(members, leaves)];
        for depth in (0..depth(members)).rev() {
            let below = &layers[0];
            let pair = |index: usize| {
                [below[2 * index], below.get(2 * index + 1).copied().unwrap_or_default()]
            };
            let layer = hash_layer(below.len().div_ceil(2), |range| {
                parents(depth, range.start, &Vec::from_iter(range.map(pair)))
            });
            layers.insert(0, layer);
        }
        Self { layers }
    }

    pub fn root(&self) -> D {
        self.node(0, 0)
    }

    pub fn node(&self, depth: usize, index: usize) -> D {
        self.layers[depth].get(index).copied().unwrap_or_default()
    }
}

fn hash_layer<D: Send>(len: usize, hash: impl Fn(Range<usize>) -> Vec<D> + Sync) -> Vec<D> {
    let task = |task: usize| hash(task * HASHES_PER_TASK..len.min((task + 1) * HASHES_PER_TASK));
    (0..len.div_ceil(HASHES_PER_TASK)).into_par_iter().flat_map_iter(task).collect()
}
