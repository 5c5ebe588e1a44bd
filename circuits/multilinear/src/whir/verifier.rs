//! WHIR's verifier. One sumcheck runs through all the rounds, and each adds its claims to the sum.

use std::iter::zip;

use super::{Channel, Leaf, Opened, Plan, Root, Round, squares};
use crate::Ring;
use crate::polynomial::{dot, eq_points, eq_range, evaluate, horner};

/// A root, and a value outside the domain that at most one polynomial near its word has.
#[derive(Clone, Debug)]
pub struct Commitment<V> {
    root: Root<V>,
    sample: Claim<V>,
}

#[derive(Clone, Copy, Debug)]
struct Claim<V> {
    at: V,
    value: V,
}

/// Claims on the polynomial that is left after some folds, weighed by `by`, `by²`, …
struct Batch<V> {
    by: V,
    variables: usize,
    /// On the multilinear polynomial, at the [`squares`].
    sample: Option<Claim<V>>,
    /// On the univariate polynomial with the same values as coefficients.
    queries: Vec<Claim<V>>,
}

struct Sumcheck<V> {
    sum: V,
    /// The challenges so far, which are the top of the point.
    point: Vec<V>,
    batches: Vec<Batch<V>>,
}

impl Plan {
    /// After this, one polynomial is fixed, so later challenges need not allow for a list.
    pub fn read_commitment<C: Channel>(&self, channel: &mut C) -> Commitment<C::Value> {
        Commitment::read(channel, &self.rounds[0])
    }

    /// Checks that the committed polynomial has `value` at `point`, which the transcript has fixed.
    pub fn check<C: Channel>(
        &self,
        channel: &mut C,
        commitment: Commitment<C::Value>,
        point: &[C::Value],
        value: C::Value,
    ) {
        assert_eq!(point.len(), self.variables());
        let mut sumcheck = Sumcheck { sum: value, point: Vec::new(), batches: Vec::new() };
        sumcheck.add(channel, self.variables(), Some(commitment.sample), Vec::new());

        let (mut root, mut leaf) = (commitment.root, Leaf::Base(self.stripes()));
        for (round, next) in zip(&self.rounds, &self.rounds[1..]) {
            sumcheck.bind(channel, round.fold, round.fold_work);
            let folded = Commitment::read(channel, next);
            let queries = query(channel, round, root, leaf, &sumcheck.point);
            sumcheck.add(channel, next.variables, Some(folded.sample), queries);
            (root, leaf) = (folded.root, Leaf::Extension(1 << next.fold));
        }

        let (round, left) = (&self.rounds[self.rounds.len() - 1], self.closing_variables());
        sumcheck.bind(channel, round.fold, round.fold_work);
        let closing = Vec::from_iter((0..1 << left).map(|_| channel.read()));
        let queries = query(channel, round, root, leaf, &sumcheck.point);
        sumcheck.add(channel, left, None, queries);
        sumcheck.bind(channel, left, 0);

        let Sumcheck { sum, point: end, batches } = sumcheck;
        let add_weight = |sum, batch: &Batch<_>| batch.weight::<C>(&end).mul_add(batch.by, sum);
        let weight = batches.iter().fold(eq_points(point, &end), add_weight);
        // Else the value, a sample or a folded leaf is false.
        channel.assert_zero(weight * evaluate(&closing, 0, &end[..left]) - sum, "the opening");
    }
}

impl<V: Ring> Commitment<V> {
    fn read<C: Channel<Value = V>>(channel: &mut C, round: &Round) -> Self {
        let root = channel.read_root();
        channel.check_work(round.fold_work);
        Self { root, sample: Claim { at: channel.draw(), value: channel.read() } }
    }
}

/// What the leaves under `root` say of the stripes' fold at the start of `point`.
fn query<C: Channel>(
    channel: &mut C,
    round: &Round,
    root: Root<C::Value>,
    leaf: Leaf,
    point: &[C::Value],
) -> Vec<Claim<C::Value>> {
    let (Leaf::Base(stripes) | Leaf::Extension(stripes)) = leaf;
    let weights = eq_range(&point[..round.fold], C::Value::one(), 0, stripes);
    channel.check_work(round.query_work);
    let fold = |Opened { point, symbols }| Claim {
        at: point,
        value: dot(&weights, &symbols, C::Value::zero()),
    };
    channel.query(root, round.depth(), leaf, round.queries).into_iter().map(fold).collect()
}

impl<V: Ring> Sumcheck<V> {
    fn add<C: Channel<Value = V>>(
        &mut self,
        channel: &mut C,
        variables: usize,
        sample: Option<Claim<V>>,
        queries: Vec<Claim<V>>,
    ) {
        let by = channel.draw();
        let values: Vec<_> = sample.iter().chain(&queries).map(|claim| claim.value).collect();
        self.sum = horner(&values, by).mul_add(by, self.sum);
        self.batches.push(Batch { by, variables, sample, queries });
    }

    /// Binds the top `count` variables that are left.
    fn bind<C: Channel<Value = V>>(&mut self, channel: &mut C, count: usize, work: usize) {
        for _ in 0..count {
            let (constant, quadratic) = (channel.read(), channel.read());
            // The round polynomial's values at 0 and 1 add up to the sum.
            let linear = self.sum - constant - constant - quadratic;
            channel.check_work(work);
            let challenge = channel.draw();
            self.sum = horner(&[constant, linear, quadratic], challenge);
            self.point.insert(0, challenge);
        }
    }
}

impl<V: Ring> Batch<V> {
    /// The claims' weights at `point`, short of one factor `by`.
    fn weight<C: Channel<Value = V>>(&self, point: &[V]) -> V {
        let point = &point[..self.variables];
        let sample = self.sample.map(|claim| eq_points(point, &squares(claim.at, point.len())));
        let complements: Vec<_> = point.iter().map(|&coordinate| V::one() - coordinate).collect();
        // The multilinear polynomial whose values are the basis polynomials at the query's point.
        let basis = |claim: &Claim<V>| {
            let lines = zip(C::basis(claim.at, point.len()), zip(point, &complements));
            lines.fold(V::one(), |product, (factor, (&r, &rest))| product * factor.mul_add(r, rest))
        };
        let weights = sample.into_iter().chain(self.queries.iter().map(basis));
        horner(&Vec::from_iter(weights), self.by)
    }
}
