//! Hashes the paths of a [`multiproof`], a vector of nodes at a time.

use std::array::from_fn;

use hq_layered_air::proof_hash::{self, Branch};
use hq_multilinear::multiproof;
pub use hq_multilinear::multiproof::{distinct, siblings};
use p3_field::PackedValue;

use crate::field::{Digest, F, Packed};

/// The root above the [`distinct`] `indices` with these `leaves`, of which there is at least one.
/// Each node that is opened on the way is added to `branches`.
pub fn climb(
    indices: &[usize],
    leaves: &[Vec<F>],
    depth: usize,
    next_sibling: impl FnMut() -> Digest,
    branches: &mut Vec<Branch>,
) -> Digest {
    let nodes = in_lanes(leaves, |lanes| {
        proof_hash::leaf(&Vec::from_iter((0..leaves[0].len()).map(|i| pack(lanes, |leaf| leaf[i]))))
    });
    multiproof::climb(indices, nodes, depth, next_sibling, |depth, parents, children| {
        let opened = parents.iter().zip(children);
        branches.extend(opened.map(|(&index, &children)| Branch { depth, index, children }));
        in_lanes(children, |lanes| {
            let side = |side: usize| from_fn(|i| pack(lanes, |children| children[side][i]));
            proof_hash::node(&side(0), &side(1))
        })
    })
}

fn in_lanes<T>(items: &[T], hash: impl Fn(&[T]) -> [Packed; 8]) -> Vec<Digest> {
    let digests = items.chunks(Packed::WIDTH).flat_map(|lanes| {
        let digests = hash(lanes);
        (0..lanes.len()).map(move |lane| digests.map(|element| element.as_slice()[lane]))
    });
    digests.collect()
}

fn pack<T>(lanes: &[T], element: impl Fn(&T) -> F) -> Packed {
    Packed::from_fn(|lane| lanes.get(lane).map(&element).unwrap_or_default())
}
