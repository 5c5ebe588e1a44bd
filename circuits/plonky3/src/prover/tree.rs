//! The Merkle tree over the stripes' codewords, built a vector of nodes at a time.
//!
//! Each level is kept in the codewords' order, where siblings lie half a level apart in the same
//! lane. So nothing is transposed, and the tree is still the one over symbols in natural order.
//!
//! The codewords are never held whole: a few stripes at a time are encoded and absorbed, and the
//! queried symbols are computed again. That is faster than faulting in the memory to keep them.

use hq_suites::koala::{DIGEST_LEN, Digest, F, Packed};
use p3_field::{PackedValue, PrimeCharacteristicRing};
use p3_sumcheck::layout::Table;
use p3_symmetric::PseudoCompressionFunction;
use rayon::prelude::*;

use super::encode::{Encoder, position};
use super::stack::{LOG_LANES, Stack};
use crate::merkle::StripeTree;
use crate::merkle_hash::MerkleHash;

const NODES_PER_TASK: usize = 16;
/// Vectors between stripes, which would otherwise all fall into the same cache sets.
const STAGGER: usize = 9;

type Nodes = [Packed; DIGEST_LEN];

pub struct Tree {
    pub tables: Vec<Table<F>>,
    first_fold: usize,
    encoder: Encoder,
    /// From the leaves up to the level that fills two vectors.
    packed: Vec<Vec<Nodes>>,
    /// The levels above those, in natural order.
    top: Vec<Vec<Digest>>,
}

impl Tree {
    pub fn new(tables: Vec<Table<F>>, first_fold: usize, log_inv_rate: usize) -> Self {
        let stack = Stack::new(&tables, first_fold);
        let encoder = Encoder::new(stack.log_stripe + log_inv_rate);
        let mut packed = vec![hash_leaves(&stack, &encoder)];
        while let Some(below) = packed.last().filter(|level| level.len() > 2) {
            let (left, right) = below.split_at(below.len() / 2);
            let pairs = left.par_iter().zip(right).with_min_len(NODES_PER_TASK);
            packed.push(pairs.map(|(&left, &right)| MerkleHash.compress([left, right])).collect());
        }
        let mut tree = Self { tables, first_fold, encoder, packed, top: Vec::new() };
        for level in tree.packed.len()..=tree.encoder.log_len {
            let parent =
                |at: usize| MerkleHash.compress([0, 1].map(|i| tree.node(level - 1, 2 * at + i)));
            let nodes = (0..1 << (tree.encoder.log_len - level)).map(parent).collect();
            tree.top.push(nodes);
        }
        tree
    }

    pub fn stack(&self) -> Stack<'_> {
        Stack::new(&self.tables, self.first_fold)
    }

    pub fn root(&self) -> Digest {
        self.node(self.encoder.log_len, 0)
    }

    fn node(&self, level: usize, index: usize) -> Digest {
        let Some(nodes) = self.packed.get(level) else {
            return self.top[level - self.packed.len()][index];
        };
        let at = position(index, self.encoder.log_len - level);
        nodes[at >> LOG_LANES].map(|lanes| lanes.as_slice()[at % Packed::WIDTH])
    }

    #[tracing::instrument(name = "query stripes", skip_all)]
    fn rows(&self, indices: &[usize]) -> Vec<Vec<F>> {
        let positions: Vec<_> =
            indices.iter().map(|&at| position(at, self.encoder.log_len)).collect();
        let mut sorted = positions.clone();
        sorted.sort_unstable();
        let stack = self.stack();
        let stripes: Vec<_> = stack.stripes().collect();
        let scratch = || Packed::zero_vec(stack.stripe_vectors());
        let symbols = |scratch: &mut Vec<_>, stripe| self.encoder.symbols(stripe, &sorted, scratch);
        let columns: Vec<_> = stripes.into_par_iter().map_init(scratch, symbols).collect();
        let ranks =
            positions.iter().map(|position| sorted.partition_point(|other| other < position));
        ranks.map(|rank| columns.iter().map(|column| column[rank]).collect()).collect()
    }
}

fn hash_leaves(stack: &Stack<'_>, encoder: &Encoder) -> Vec<Nodes> {
    let stripes: Vec<_> = stack.stripes().collect();
    let (first, rest) = stripes.split_at(DIGEST_LEN);
    let (len, stride) = (stack.stripe_vectors(), stack.stripe_vectors() + STAGGER);
    let mut symbols = Packed::zero_vec(MerkleHash::RATE * stride);
    let mut leaves = Vec::with_capacity(1 << (encoder.log_len - LOG_LANES));
    for coset in 0..1 << (encoder.log_len - stack.log_stripe) {
        let encode = |group: &[&[&[Packed]]], symbols: &mut [Packed]| {
            let buffers = symbols.par_chunks_exact_mut(stride).zip(group);
            buffers.for_each(|(out, stripe)| encoder.encode(stripe, coset, &mut out[..len]));
        };
        encode(first, &mut symbols);
        let start = |row: usize| std::array::from_fn(|stripe| symbols[stripe * stride + row]);
        leaves.par_extend((0..len).into_par_iter().with_min_len(NODES_PER_TASK).map(start));
        for group in rest.chunks(MerkleHash::RATE) {
            encode(group, &mut symbols);
            let digests = leaves[coset * len..].par_iter_mut().with_min_len(NODES_PER_TASK);
            digests.enumerate().for_each(|(row, digest)| {
                *digest = MerkleHash::absorb(
                    digest,
                    (0..group.len()).map(|at| symbols[at * stride + row]),
                );
            });
        }
    }
    leaves
}

impl StripeTree for Tree {
    fn open(&self, indices: &[usize]) -> (Vec<Vec<F>>, Vec<Digest>) {
        let (mut known, mut siblings) = (indices.to_vec(), Vec::new());
        known.sort_unstable();
        for level in 0..self.encoder.log_len {
            known.dedup();
            let missing =
                known.iter().map(|at| at ^ 1).filter(|at| known.binary_search(at).is_err());
            siblings.extend(missing.map(|at| self.node(level, at)));
            known.iter_mut().for_each(|at| *at /= 2);
        }
        (self.rows(indices), siblings)
    }
}
