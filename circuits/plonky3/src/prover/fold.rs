//! WHIR's first sumcheck, in a few passes over the cells.
//!
//! Every claim weighs the cells of a block alike, up to a factor for each block. Summing each
//! block under those weights first leaves a sumcheck that is a block's length times smaller.

use hq_suites::koala::{F, Packed};
use p3_field::{Algebra, ExtensionField, PackedFieldExtension, PrimeCharacteristicRing};
use p3_multilinear_util::poly::Poly;
use p3_sumcheck::strategy::sumcheck_coefficients_prefix;
use rayon::prelude::*;

use super::stack::{LOG_LANES, Stack};
use crate::Ext;

pub type PackedExt = <Ext as ExtensionField<F>>::ExtensionPacking;

/// Claims whose points agree in the variables within a block.
pub struct Term {
    /// The weights within a block.
    within: Poly<PackedExt>,
    /// Each block's weighted sum.
    sums: Poly<PackedExt>,
    /// Each block's factor.
    factors: Poly<PackedExt>,
}

impl Term {
    /// `point` ends in the variables within a block. `factors` has one for every block, zeros too.
    pub fn new(stack: &Stack<'_>, point: &[Ext], factors: Poly<Ext>) -> Self {
        let within = Poly::new_from_point(&point[point.len() - stack.log_block..], Ext::ONE);
        let within = within.pack::<F, Ext>();
        let mut sums = Poly::zero(stack.variables - stack.log_block);
        let blocks = sums.as_mut_slice().par_iter_mut().zip(&stack.blocks).with_min_len(64);
        blocks.for_each(|(sum, block)| *sum = sum_lanes(weigh(within.as_slice(), block)));
        Self { within, sums: sums.pack::<F, Ext>(), factors: factors.pack::<F, Ext>() }
    }

    /// The weighted sum of all cells.
    pub fn total(&self) -> Ext {
        let products = self.sums.as_slice().iter().zip(self.factors.as_slice());
        sum_lanes(products.map(|(&sum, &factor)| sum * factor).sum())
    }

    pub fn scale(&mut self, by: Ext) {
        self.factors.as_mut_slice().iter_mut().for_each(|factor| *factor *= by);
    }

    /// The round polynomial of the top variable, at 0 and at infinity.
    pub fn round(&self) -> [Ext; 2] {
        let message = sumcheck_coefficients_prefix(self.sums.as_slice(), self.factors.as_slice());
        [message.c_a, message.c_inf].map(sum_lanes)
    }

    pub fn bind(&mut self, challenge: Ext) {
        self.sums.fix_prefix_var_mut(challenge);
        self.factors.fix_prefix_var_mut(challenge);
    }
}

/// The stripes combined at `challenges`, and the terms' weights on that combination.
pub fn residual(stack: &Stack<'_>, terms: &[Term], challenges: &[Ext]) -> [Poly<PackedExt>; 2] {
    let stripe_weights = Poly::new_from_point(challenges, Ext::ONE);
    let stripe_weights: Vec<PackedExt> =
        stripe_weights.iter().map(|&weight| weight.into()).collect();
    let factors: Vec<_> = terms.iter().map(|term| term.factors.unpack::<F, Ext>()).collect();
    let [mut values, mut weights] = [(); 2].map(|()| Poly::zero(stack.log_stripe - LOG_LANES));
    let block_len = 1 << (stack.log_block - LOG_LANES);
    let blocks = values.as_mut_slice().par_chunks_exact_mut(block_len);
    let blocks = blocks.zip(weights.as_mut_slice().par_chunks_exact_mut(block_len)).enumerate();
    blocks.for_each_init(Vec::new, |rows, (index, (values, weights))| {
        let stripes = stack.blocks[index..].iter().step_by(stack.blocks_per_stripe());
        let used = stripes.len();
        rows.resize(used * block_len, Packed::ZERO);
        for (column, block) in stripes.enumerate() {
            rows[column..].iter_mut().step_by(used).zip(*block).for_each(|(to, &from)| *to = from);
        }
        for (value, row) in values.iter_mut().zip(rows.chunks_exact(used)) {
            *value = weigh(&stripe_weights[..used], row);
        }
        for (term, factors) in terms.iter().zip(&factors) {
            let factor = PackedExt::from(factors.as_slice()[index]);
            weights.iter_mut().zip(term.within.iter()).for_each(|(sum, &w)| *sum += w * factor);
        }
    });
    [values, weights]
}

fn weigh(weights: &[PackedExt], cells: &[Packed]) -> PackedExt {
    <PackedExt as Algebra<Packed>>::batched_linear_combination(weights, cells)
}

fn sum_lanes(lanes: PackedExt) -> Ext {
    <PackedExt as PackedFieldExtension<F, Ext>>::to_ext_iter([lanes]).sum()
}
