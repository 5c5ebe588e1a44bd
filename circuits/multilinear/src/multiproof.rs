//! Multiproofs in the commitments' Merkle trees.
//!
//! Node `i` of a level of `w` nodes has the children `i` and `i + w`. Siblings thus lie half a level
//! apart, in the same vector lane. A multiproof has each opened leaf once, by ascending index, and
//! then the missing siblings, level by level from the leaves, by ascending index of their parents.

/// `indices` in ascending order, each once.
pub fn distinct(indices: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut indices = Vec::from_iter(indices);
    indices.sort_unstable();
    indices.dedup();
    indices
}

/// The depth and index of each sibling in the multiproof of the [`distinct`] `leaves`.
pub fn siblings(leaves: &[usize], depth: usize) -> Vec<(usize, usize)> {
    let (mut known, mut missing) = (leaves.to_vec(), Vec::new());
    for depth in (0..depth).rev() {
        let parents = distinct(known.iter().map(|index| index % (1 << depth)));
        let children = parents.iter().flat_map(|&parent| [parent, parent + (1 << depth)]);
        let unknown = children.filter(|child| known.binary_search(child).is_err());
        missing.extend(unknown.map(|child| (depth + 1, child)));
        known = parents;
    }
    missing
}

/// The root above the digests `nodes` of the [`distinct`] `leaves`, of which there is at least one.
/// `hash_level` gets the depth of some parents, their indices and their children.
pub fn climb<D: Copy>(
    leaves: &[usize],
    mut nodes: Vec<D>,
    depth: usize,
    mut next_sibling: impl FnMut() -> D,
    mut hash_level: impl FnMut(usize, &[usize], &[[D; 2]]) -> Vec<D>,
) -> D {
    let mut known = leaves.to_vec();
    for depth in (0..depth).rev() {
        let parents = distinct(known.iter().map(|index| index % (1 << depth)));
        let mut child = |at| known.binary_search(&at).map_or_else(|_| next_sibling(), |i| nodes[i]);
        let children: Vec<_> =
            parents.iter().map(|&index| [index, index + (1 << depth)].map(&mut child)).collect();
        nodes = hash_level(depth, &parents, &children);
        known = parents;
    }
    nodes[0]
}
