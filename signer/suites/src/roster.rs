//! The Merkle tree over a committee's (kind, key) leaves, which proofs open.

use std::borrow::Borrow;

use derive_where::derive_where;
use rayon::prelude::*;

use crate::{Key, Kind, NodeInput, TweakableHash};

const HASHES_PER_TASK: usize = 256;

/// How far below the root the leaves of `members` members are.
pub const fn depth(members: usize) -> usize {
    members.next_power_of_two().trailing_zeros() as usize
}

/// Every node above at least one member. All others are zero, which has no known preimage.
#[derive_where(Clone, Debug)]
pub struct Roster<H: TweakableHash> {
    /// Root first.
    layers: Vec<Vec<H::Digest>>,
}

impl<H: TweakableHash> Roster<H> {
    pub fn new(
        hash: &H,
        members: impl Iterator<Item = (Kind, impl Borrow<Key<H>> + Sync)>,
    ) -> Self {
        let members: Vec<_> = members.collect();
        let mut layers = vec![hash_layer(hash, members.len(), |at| {
            let (kind, key) = &members[at];
            NodeInput::Member { kind: *kind, key: *key.borrow() }
        })];
        for depth in (0..depth(members.len())).rev() {
            let below = &layers[0];
            let layer = hash_layer(hash, below.len().div_ceil(2), |index| {
                let right = below.get(2 * index + 1).copied().unwrap_or_default();
                NodeInput::Committee { depth, index, children: [below[2 * index], right] }
            });
            layers.insert(0, layer);
        }
        Self { layers }
    }

    pub fn root(&self) -> H::Digest {
        self.node(0, 0)
    }

    pub fn node(&self, depth: usize, index: usize) -> H::Digest {
        self.layers[depth].get(index).copied().unwrap_or_default()
    }
}

fn hash_layer<H: TweakableHash>(
    hash: &H,
    len: usize,
    input: impl Fn(usize) -> NodeInput<H> + Sync,
) -> Vec<H::Digest> {
    let task = |task: usize| {
        let range = task * HASHES_PER_TASK..len.min((task + 1) * HASHES_PER_TASK);
        hash.node_hashes(range.map(&input))
    };
    (0..len.div_ceil(HASHES_PER_TASK)).into_par_iter().flat_map_iter(task).collect()
}
