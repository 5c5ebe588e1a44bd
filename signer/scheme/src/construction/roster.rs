//! The Merkle tree over a committee's (kind, key) leaves, which proofs open.

use p3_field::PrimeCharacteristicRing;
use rayon::prelude::*;

use super::{Digest, F, Hasher, Key, WIDE, concat};
use crate::Kind;

/// The first input of each hash. Statement records take the small numbers.
pub const LEAF_TAG: u32 = 0x100;
pub const NODE_TAG: u32 = 0x101;
const HASHES_PER_TASK: usize = 256;

pub fn leaf_input<R: PrimeCharacteristicRing>(kind: R, root: &[R], par: &[R]) -> [R; WIDE] {
    concat(&[&[R::from_u32(LEAF_TAG), kind], root, par])
}

/// The node `depth` levels below the root, at `index` among those.
pub fn node_input<R: PrimeCharacteristicRing>(
    depth: R,
    index: R,
    left: &[R],
    right: &[R],
) -> [R; WIDE] {
    concat(&[&[R::from_u32(NODE_TAG), depth, index], left, right])
}

/// How far below the root the leaves of `members` members are.
pub const fn depth(members: usize) -> usize {
    members.next_power_of_two().trailing_zeros() as usize
}

/// Every node above at least one member. All others are zero, which has no known preimage.
#[derive(Clone, Debug)]
pub struct Roster {
    /// Root first.
    layers: Vec<Vec<Digest>>,
}

impl Roster {
    pub fn new<'a>(hasher: &Hasher, members: impl Iterator<Item = (Kind, &'a Key)>) -> Self {
        let members: Vec<_> = members.collect();
        let mut layers = vec![hash_layer(hasher, members.len(), |at| {
            let (kind, key) = members[at];
            leaf_input(F::from_u8(kind.code()), &key.root, &key.par)
        })];
        for level in (0..depth(members.len())).rev() {
            let below = &layers[0];
            let layer = hash_layer(hasher, below.len().div_ceil(2), |at| {
                let right = below.get(2 * at + 1).copied().unwrap_or_default();
                node_input(F::from_usize(level), F::from_usize(at), &below[2 * at], &right)
            });
            layers.insert(0, layer);
        }
        Self { layers }
    }

    pub fn root(&self) -> Digest {
        self.node(0, 0)
    }

    pub fn node(&self, depth: usize, index: usize) -> Digest {
        self.layers[depth].get(index).copied().unwrap_or_default()
    }
}

fn hash_layer(
    hasher: &Hasher,
    len: usize,
    input: impl Fn(usize) -> [F; WIDE] + Sync,
) -> Vec<Digest> {
    let task = |task: usize| {
        let range = task * HASHES_PER_TASK..len.min((task + 1) * HASHES_PER_TASK);
        hasher.wide.compress_each(&range.map(&input).collect::<Vec<_>>())
    };
    (0..len.div_ceil(HASHES_PER_TASK)).into_par_iter().flat_map_iter(task).collect()
}
