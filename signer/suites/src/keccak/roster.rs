//! A committee's tree, on whole 32-byte hashes: a forger may choose keys, and so seek collisions.
//!
//! # Soundness
//! A leaf hashes 40 bytes and a node 88, and no hash of a signature takes either length. The hash
//! of a key's seed takes 40, and starts with another tag.

use super::hash::Keccak;
use super::sponge::{self, bytes, lanes};
use crate::{Array, Key};

/// Lane 0 of a leaf's input.
pub const LEAF_TAG: u64 = u64::from_le_bytes(*b"hqmember");
/// Lane 0 of an inner node's input.
pub const NODE_TAG: u64 = u64::from_le_bytes(*b"hqparent");

pub type Node = [u8; 32];
pub type Roster = crate::roster::Roster<Node>;

pub fn leaf_input(key: &Key<Keccak>) -> [u64; 5] {
    Array::join(&[&[LEAF_TAG], &lanes::<2>(&key.root), &lanes::<2>(&key.par)])
}

/// For the node `depth` levels below the root, at `index` among those.
pub fn node_input(depth: usize, index: usize, children: &[Node; 2]) -> [u64; 11] {
    Array::join(&[&[NODE_TAG, depth as u64, index as u64], &lanes::<8>(children.as_flattened())])
}

pub fn new(keys: &[Key<Keccak>]) -> Roster {
    Roster::build(
        keys.len(),
        |members| hash_each(keys[members].iter().map(leaf_input)),
        |depth, first, pairs| {
            hash_each((first..).zip(pairs).map(|(index, pair)| node_input(depth, index, pair)))
        },
    )
}

fn hash_each<const N: usize>(inputs: impl Iterator<Item = [u64; N]>) -> Vec<Node> {
    sponge::hash_each(&Vec::from_iter(inputs)).iter().map(|hash| bytes(hash)).collect()
}
