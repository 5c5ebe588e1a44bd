//! A Merkle tree, in the layout of [`hq_multilinear::multiproof`].

use std::iter::zip;

use rayon::prelude::*;

use crate::hash::{self, Digest};

const NODES_PER_TASK: usize = 256;

pub struct Tree {
    /// From the root down.
    levels: Vec<Vec<Digest>>,
}

impl Tree {
    pub fn new(leaves: Vec<Digest>) -> Self {
        let mut levels = vec![leaves];
        while levels[0].len() > 1 {
            let (left, right) = levels[0].split_at(levels[0].len() / 2);
            let mut parents = vec![Digest::default(); left.len()];
            let children = left.par_chunks(NODES_PER_TASK).zip(right.par_chunks(NODES_PER_TASK));
            children.zip(parents.par_chunks_mut(NODES_PER_TASK)).for_each(
                |((left, right), out)| {
                    let pairs: Vec<_> =
                        zip(left, right).map(|(&left, &right)| [left, right]).collect();
                    out.copy_from_slice(&hash::nodes(&pairs));
                },
            );
            levels.insert(0, parents);
        }
        Self { levels }
    }

    pub fn node(&self, depth: usize, index: usize) -> Digest {
        self.levels[depth][index]
    }
}
