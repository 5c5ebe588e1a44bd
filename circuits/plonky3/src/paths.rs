//! Checks a Merkle multiproof a level at a time, so that its hashes fill vector lanes.
//!
//! The siblings come level by level from the leaves, left to right, and only those that the opened
//! leaves do not yield.

use hq_plonky3_air::merge::PROOF_SUITE;
use hq_suites::koala::{DIGEST_LEN, Digest, F, NARROW, concat};
use p3_matrix::Dimensions;

use super::merkle_hash::MerkleHash;

/// The root above `rows`, which stand at `indices` of a matrix. `None` unless every length is
/// right, a repeated index has the same row, and every sibling is used.
pub fn root(
    size: Dimensions,
    indices: &[usize],
    rows: &[&[F]],
    siblings: &[Digest],
) -> Option<Digest> {
    climb(size, indices, rows, siblings, |_, _, _| ())
}

/// As [`root`], and shows `visit` the depth, the index and the children of each node on the way.
pub fn climb(
    Dimensions { width, height }: Dimensions,
    indices: &[usize],
    rows: &[&[F]],
    siblings: &[Digest],
    mut visit: impl FnMut(usize, usize, [F; NARROW]),
) -> Option<Digest> {
    let well_formed = height.is_power_of_two()
        && width > DIGEST_LEN
        && rows.len() == indices.len()
        && rows.iter().all(|row| row.len() == width);
    if !well_formed {
        return None;
    }
    let hasher = PROOF_SUITE.hasher();
    let mut digests: Vec<Digest> = rows.iter().map(|row| concat(&[&row[..DIGEST_LEN]])).collect();
    for start in (DIGEST_LEN..width).step_by(MerkleHash::RATE) {
        let block = start..width.min(start + MerkleHash::RATE);
        let links =
            digests.iter().zip(rows).map(|(digest, row)| concat(&[digest, &row[block.clone()]]));
        digests = hasher.wide.compress_each(&links.collect::<Vec<_>>());
    }

    let mut nodes: Vec<_> = indices.iter().copied().zip(digests).collect();
    nodes.sort_by_key(|&(index, _)| index);
    nodes.dedup();
    let mut siblings = siblings.iter();
    for depth in (0..height.ilog2() as usize).rev() {
        let (mut parents, mut inputs) = (Vec::new(), Vec::new());
        for family in nodes.chunk_by(|a, b| a.0 / 2 == b.0 / 2) {
            let (left, right) = match family {
                [(first, left), (second, right)] if first != second => (left, right),
                [(index, left)] if index % 2 == 0 => (left, siblings.next()?),
                [(_, right)] => (siblings.next()?, right),
                // One index with two rows.
                _ => return None,
            };
            let (parent, children) = (family[0].0 / 2, concat(&[left, right]));
            visit(depth, parent, children);
            parents.push(parent);
            inputs.push(children);
        }
        nodes = parents.into_iter().zip(hasher.narrow.compress_each(&inputs)).collect();
    }
    match (&nodes[..], siblings.next()) {
        (&[(0, root)], None) => Some(root),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use p3_commit::Mmcs;
    use p3_field::PrimeCharacteristicRing;
    use p3_matrix::dense::RowMajorMatrix;

    use super::*;
    use crate::merkle::Merkle;

    #[test]
    fn agrees_with_plonky3s_tree_and_refuses_every_change() {
        let (size, merkle) = (Dimensions { width: 45, height: 32 }, Merkle::new(64, 64));
        let matrix = RowMajorMatrix::new(F::from_u8(3).powers().collect_n(45 * 32), 45);
        let (committed, tree) = merkle.commit_matrix(matrix);
        let indices = [9, 30, 8, 9, 0];
        let (opened, paths) = merkle.open_multi_batch(&indices, &tree);
        let (rows, siblings) = (opened.concat(), paths.sibling_hashes);
        let accepts = |indices: &[usize], rows: &[Vec<F>], siblings: &[Digest]| {
            let rows: Vec<_> = rows.iter().map(Vec::as_slice).collect();
            root(size, indices, &rows, siblings) == Some(committed[0])
        };
        assert!(accepts(&indices, &rows, &siblings));

        for (row, column) in (0..5).flat_map(|row| (0..45).map(move |column| (row, column))) {
            let mut changed = rows.clone();
            changed[row][column] += F::ONE;
            assert!(!accepts(&indices, &changed, &siblings), "row {row}, column {column}");
        }
        for at in 0..siblings.len() {
            let mut changed = siblings.clone();
            changed[at][0] += F::ONE;
            assert!(!accepts(&indices, &rows, &changed), "sibling {at}");
        }
        let longer: Vec<_> = rows.iter().map(|row| [&row[..], &[F::ZERO]].concat()).collect();
        assert!(!accepts(&indices, &longer, &siblings));
        assert!(!accepts(&indices, &rows[..4], &siblings));
        assert!(!accepts(&indices, &rows, &siblings[..siblings.len() - 1]));
        assert!(!accepts(&indices, &rows, &[&siblings[..], &siblings[..1]].concat()));
        assert!(!accepts(&indices.map(|index| index + 32), &rows, &siblings));
    }
}
