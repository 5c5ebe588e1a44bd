//! WHIR's prover. It keeps the polynomial's values and the claims' weights, and folds both.

mod encode;
mod sumcheck;
mod tables;
mod tree;

use std::borrow::Cow;
use std::iter::zip;

use hq_layered_air::word::word;
use p3_field::PrimeCharacteristicRing;

use self::sumcheck::Sumcheck;
use self::tables::{add_eq, add_powers, evaluate_columns, fold_columns, into_columns};
use self::tree::Tree;
use super::{Round, Whir, squares};
use crate::field::{Ext, F, LIMBS, Packed};
use crate::polynomial::{eq_table, evaluate, horner};
use crate::prover::Writer;
use crate::prover::vector::Vector;

/// What the prover keeps of a commitment.
pub struct Committed<'a> {
    round: Round,
    tree: Tree<'a>,
    sample: Sample,
}

/// A point, and each stripe's value at the start of it.
struct Sample {
    point: Vec<Ext>,
    stripes: Vec<Ext>,
}

impl Whir {
    /// Answers [`hq_multilinear::whir::Plan::read_commitment`].
    pub fn commit<'a>(&self, writer: &mut Writer, cells: &'a [Packed]) -> Committed<'a> {
        assert_eq!(size_of_val(cells), self.cells() * size_of::<F>());
        Committed::new(writer, self.rounds()[0], Cow::Borrowed(cells), 1)
    }

    /// Answers [`hq_multilinear::whir::Plan::check`], for the polynomial's true value at `point`.
    pub fn open(&self, writer: &mut Writer, mut committed: Committed<'_>, point: &[Ext]) {
        assert_eq!(point.len(), self.variables());
        let mut sumcheck = committed.first_fold(writer, point);
        for &round in &self.rounds()[1..] {
            let columns = into_columns(&sumcheck.values, round.log_stripe());
            let folded = Committed::new(writer, round, Cow::Owned(columns), LIMBS);
            let queried = std::mem::replace(&mut committed, folded).answer_queries(writer);
            let by = writer.draw();
            add_eq(&mut sumcheck.weights, &committed.sample.point, by);
            add_powers(&mut sumcheck.weights, &queried, by.shifted_powers(by.square()));
            sumcheck.bind(writer, round.fold, round.fold_work);
        }

        let closing = sumcheck::lanes(&sumcheck.values);
        writer.write_many(&closing);
        let queried = committed.answer_queries(writer);
        let by = writer.draw();
        add_powers(&mut sumcheck.weights, &queried, by.shifted_powers(by));
        let weights = sumcheck::lanes(&sumcheck.weights);
        Sumcheck::of_elements(closing, weights).bind(writer, self.closing_variables(), 0);
    }
}

impl<'a> Committed<'a> {
    /// Each stripe is so many `limbs`, one column after another.
    fn new(writer: &mut Writer, round: Round, columns: Cow<'a, [Packed]>, limbs: usize) -> Self {
        let tree = Tree::new(columns, round.log_stripe(), round.depth());
        writer.write_root(&tree.node(0, 0));
        writer.grind(round.fold_work);
        let point = squares(writer.draw(), round.variables);
        let (low, top) = point.split_at(round.log_stripe());
        let join = |limbs| horner(limbs, word(&[F::ZERO, F::ONE]));
        let stripes: Vec<_> =
            evaluate_columns(&tree.columns, low).chunks(limbs).map(join).collect();
        writer.write(evaluate(&stripes, 0, top));
        Self { round, tree, sample: Sample { point, stripes } }
    }

    /// Both claims weigh every stripe alike, up to a factor. So while the sumcheck binds the
    /// stripes' variables, two values stand for a whole stripe.
    fn first_fold(&self, writer: &mut Writer, point: &[Ext]) -> Sumcheck {
        let (round, cells, low) = (self.round, &self.tree.columns, self.round.log_stripe());
        let opened =
            Sample { point: point.into(), stripes: evaluate_columns(cells, &point[..low]) };
        let (claims, by) = ([&opened, &self.sample], writer.draw());
        let factors = [eq_table(&point[low..], Ext::ONE), eq_table(&claims[1].point[low..], by)];
        let pairs = || (0..2 << round.fold).map(|at| (at % 2, at / 2));
        let mut stripes = Sumcheck::of_elements(
            pairs().map(|(claim, at)| claims[claim].stripes.get(at).copied().unwrap_or_default()),
            pairs().map(|(claim, at)| factors[claim][at]),
        );
        let challenges = stripes.bind(writer, round.fold, round.fold_work);

        let values = fold_columns(cells, low, &eq_table(&challenges, Ext::ONE));
        let mut weights = vec![Vector::ZERO; values.len()];
        for (claim, factor) in zip(claims, &stripes.weights) {
            add_eq(&mut weights, &claim.point[..low], factor.total());
        }
        Sumcheck { values, weights }
    }

    /// Returns the queries' points.
    fn answer_queries(self, writer: &mut Writer) -> Vec<F> {
        writer.grind(self.round.query_work);
        let positions = writer.draw_positions(self.round.depth(), self.round.queries);
        let indices = crate::merkle::distinct(positions.iter().map(|&(index, _)| index));
        let node = |depth, index| self.tree.node(depth, index);
        writer.write_multiproof(&indices, &self.tree.leaves(&indices), self.round.depth(), node);
        positions.into_iter().map(|(_, point)| point).collect()
    }
}
