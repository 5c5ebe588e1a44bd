//! The claims on the stacked polynomial, as the layout that Plonky3's WHIR prover takes.

use hq_suites::koala::F;
use p3_challenger::{FieldChallenger, GrindingChallenger};
use p3_field::PrimeCharacteristicRing;
use p3_multilinear_util::point::Point;
use p3_multilinear_util::poly::Poly;
use p3_sumcheck::layout::{Layout, LayoutStrategy, StackedClaims, Table, Witness};
use p3_sumcheck::product_polynomial::ProductPolynomial;
use p3_sumcheck::strategy::{Basis, SumcheckProver};
use p3_sumcheck::transcript::{ProverTranscript, SumcheckShape};
use p3_sumcheck::{OpeningEvals, OpeningRequest, SumcheckData, TableShape};

use super::fold::{Term, residual};
use super::stack::Stack;
use crate::Ext;
use crate::commitment::STRATEGY;

/// Every column of every table is opened, at a suffix of one point.
pub struct Claims<'a> {
    tables: &'a [Table<F>],
    stack: Stack<'a>,
    /// The longest point seen.
    point: Vec<Ext>,
    out_of_domain: Vec<Term>,
}

impl<'a> Claims<'a> {
    pub fn new(tables: &'a [Table<F>], stack: Stack<'a>) -> Self {
        Self { tables, stack, point: Vec::new(), out_of_domain: Vec::new() }
    }

    /// The columns' claims, batched by powers of `alpha` in the order that they are stacked.
    fn columns(&self, alpha: Ext) -> Term {
        let above_block = self.point.len() - self.stack.log_block;
        let mut factors = Poly::zero(self.stack.variables - self.stack.log_block);
        let (mut blocks, mut powers) = (factors.as_mut_slice().iter_mut(), alpha.powers());
        for table in self.stack.order.iter().map(|&index| &self.tables[index]) {
            let first = self.point.len() - table.num_variables();
            let rows = Poly::new_from_point(&self.point[first..above_block], Ext::ONE);
            for power in powers.by_ref().take(table.num_polys()) {
                rows.iter().zip(&mut blocks).for_each(|(&row, block)| *block = row * power);
            }
        }
        Term::new(&self.stack, &self.point, factors)
    }
}

/// The trait also serves Plonky3's own commitment path, which copies every table into a `Witness`.
const UNUSED: &str = "stripes are committed from the tables, and opened to known values";

impl Layout<F, Ext> for Claims<'_> {
    fn strategy() -> LayoutStrategy {
        STRATEGY
    }

    fn folding(&self) -> usize {
        self.stack.variables - self.stack.log_stripe
    }

    fn num_variables(&self) -> usize {
        self.stack.variables
    }

    fn num_variables_table(&self, index: usize) -> usize {
        self.tables[index].num_variables()
    }

    fn table_shapes(&self) -> Vec<TableShape> {
        self.tables.iter().map(Table::shape).collect()
    }

    fn num_claims(&self) -> usize {
        self.tables.iter().map(Table::num_polys).sum()
    }

    fn num_virtual_claims(&self) -> usize {
        self.out_of_domain.len()
    }

    fn record_opening_known(
        &mut self,
        _: usize,
        _: &OpeningRequest,
        point: &Point<Ext>,
        _: &OpeningEvals<Ext>,
    ) {
        if point.num_variables() > self.point.len() {
            self.point = point.as_slice().to_vec();
        }
    }

    fn record_virtual(&mut self, point: &Point<Ext>) -> Ext {
        let above_block = &point.as_slice()[..self.stack.variables - self.stack.log_block];
        let term =
            Term::new(&self.stack, point.as_slice(), Poly::new_from_point(above_block, Ext::ONE));
        let value = term.total();
        self.out_of_domain.push(term);
        value
    }

    #[tracing::instrument(name = "first fold", skip_all)]
    fn into_sumcheck<Ch: FieldChallenger<F> + GrindingChallenger<Witness = F>>(
        mut self,
        rounds: &mut SumcheckData<F, Ext>,
        grinding_bits: usize,
        challenger: &mut Ch,
    ) -> (SumcheckProver<F, Ext>, Point<Ext>) {
        let alpha = self.batching_challenge(challenger);
        let mut terms = std::mem::take(&mut self.out_of_domain);
        let powers = alpha.shifted_powers(alpha.exp_u64(self.num_claims() as u64));
        terms.iter_mut().zip(powers).for_each(|(term, power)| term.scale(power));
        terms.push(self.columns(alpha));

        let shape = SumcheckShape::new(self.folding(), grinding_bits, Basis::Evaluation);
        let mut transcript = ProverTranscript::<Ch, F, Ext>::new(challenger, shape);
        let round = |_| {
            let parts: Vec<_> = terms.iter().map(Term::round).collect();
            let [at_zero, leading] = [0, 1].map(|i| parts.iter().map(|part| part[i]).sum());
            let challenge = rounds.observe_and_sample(&mut transcript, at_zero, leading);
            terms.iter_mut().for_each(|term| term.bind(challenge));
            challenge
        };
        let challenges: Vec<_> = (0..self.folding()).map(round).collect();
        transcript.finish();

        let [values, weights] = residual(&self.stack, &terms, &challenges);
        let product = ProductPolynomial::new_packed(STRATEGY.variable_order, values, weights);
        (SumcheckProver::new(product, terms.iter().map(Term::total).sum()), Point::new(challenges))
    }

    fn record_opening(
        &mut self,
        _: usize,
        _: &OpeningRequest,
        _: &Point<Ext>,
    ) -> OpeningEvals<Ext> {
        unreachable!("{UNUSED}")
    }

    fn claims(&self) -> &StackedClaims<F, Ext> {
        unreachable!("{UNUSED}")
    }

    fn from_witness(_: Witness<F>) -> Self {
        unreachable!("{UNUSED}")
    }

    fn new_witness(_: Vec<Table<F>>, _: usize) -> Witness<F> {
        unreachable!("{UNUSED}")
    }

    fn write_message(_: &Witness<F>, _: usize, _: &mut [F]) {
        unreachable!("{UNUSED}")
    }
}
