//! The rows that open a child's commitments: each queried leaf, and each node above one.

use std::collections::HashMap;

use hq_suites::koala::{DIGEST_LEN, Digest, F, NARROW, concat};
use p3_field::{PrimeCharacteristicRing, TwoAdicField};

use super::{Rows, Run};
use crate::merge::program::Tree;
use crate::merge::{LIMBS, PROOF_SUITE, branch, leaf, link};

/// The two children of the node at `depth` and `index`.
#[derive(Clone, Copy, Debug)]
pub struct Fork {
    pub depth: usize,
    pub index: usize,
    pub children: [F; NARROW],
}

impl Run<'_> {
    /// Returns the leaf's digest.
    pub(super) fn push_leaf(
        &self,
        rows: &mut Rows,
        start: usize,
        tree: &Tree,
        elements: &[F],
    ) -> Digest {
        let element = |i: usize| elements.get(i).copied().unwrap_or_default();
        let weights = self.program.address(tree.weights);
        let (mut digest, mut sum): (Digest, _) = (std::array::from_fn(element), [F::ZERO; LIMBS]);
        for link in 0..tree.links {
            let (first, skipped) = (link * leaf::RATE, if link == 0 { 0 } else { DIGEST_LEN });
            let block: [F; leaf::RATE] = std::array::from_fn(|i| element(first + DIGEST_LEN + i));
            let input = concat(&[&digest, &block]);
            digest = PROOF_SUITE.hasher().wide.compress(&input);
            let row = leaf::Row {
                starts: F::from_bool(link == 0),
                continues: F::from_bool(link > 0),
                address: F::from_usize(start + weights),
                links_before: F::from_usize(link),
                sum_before: sum,
                input,
                weights: std::array::from_fn(|i| self.limbs_at(weights + first + i)),
                digest,
            };
            for (&element, weight) in input.iter().zip(row.weights).skip(skipped) {
                sum.iter_mut().zip(weight).for_each(|(sum, limb)| *sum += limb * element);
            }
            rows.link.push(link::Call { input, uses: F::ONE });
            rows.leaf.push(row);
        }
        digest
    }

    pub(super) fn push_branches(&self, rows: &mut Rows, forks: &[Vec<Fork>]) {
        for ((tree, indices), forks) in self.program.trees.iter().zip(&self.indices).zip(forks) {
            let (root, generator) = (self.digest(tree.root), F::two_adic_generator(tree.depth));
            let mut uses = HashMap::<_, F>::new();
            let leaves = indices.iter().map(|&index| (tree.depth, index));
            for place in leaves.chain(forks.iter().map(|fork| (fork.depth, fork.index))) {
                *uses.entry(place).or_default() += F::ONE;
            }
            let uses = |depth, index| uses.get(&(depth, index)).copied().unwrap_or_default();
            if let Some(query) = rows
                .query
                .iter_mut()
                .find(|query| query.root == root && query.operands.generator == generator)
            {
                query.root_uses += uses(0, 0);
            }
            rows.branch.extend(forks.iter().map(|&Fork { depth, index, children }| branch::Fork {
                active: F::ONE,
                root,
                generator,
                depth: F::from_usize(depth),
                index: F::from_usize(index),
                point: generator.exp_u64(index as u64),
                children,
                uses: [0, 1].map(|side| uses(depth + 1, 2 * index + side)),
            }));
        }
    }
}
