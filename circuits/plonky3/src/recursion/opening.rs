//! Checks that a child's committed columns have the values that its zerocheck used: WHIR.

use hq_plonky3_air::merge::LIMBS;
use hq_plonky3_air::merge::program::{self, Value, assert_zero};
use hq_suites::koala::F;
use p3_field::PrimeCharacteristicRing;
use p3_multilinear_util::point::Point;
use p3_sumcheck::layout::{Verifier, plan_stacked_layout};
use p3_sumcheck::strategy::Basis;
use p3_sumcheck::transcript::SumcheckShape;
use p3_sumcheck::{OpeningBatch, TableShape};
use p3_whir::{RoundConfig, WhirShape};

use super::inputs::{read, read_digest};
use super::polynomial::{corner, equal, generator, horner, multilinear, powers, squares};
use super::seeds;
use super::transcript::Transcript;
use crate::commitment::STRATEGY;
use crate::{Circuit, Ext};

/// What one round adds to the sumcheck: claims at these points, batched by powers of `by`.
struct Batch {
    by: Value,
    variables: usize,
    outside: Vec<Value>,
    queried: Vec<Value>,
}

/// The sumcheck that runs through all the rounds.
struct Folding {
    sum: Value,
    point: Vec<Value>,
    /// The last commitment, and the weight of each element of its leaves.
    root: [Value; 2],
    weights: Vec<Value>,
}

pub fn verify(
    transcript: &mut Transcript,
    circuit: &Circuit<()>,
    root: [Value; 2],
    row: &[Value],
    columns: &[Vec<Value>],
) {
    let (whir, tables) = (&circuit.commitment.whir, table_shapes(circuit));
    let (first, sum) = first_batch(transcript, circuit, columns);
    let mut folding = Folding { sum, point: Vec::new(), root, weights: Vec::new() };
    folding.weights =
        folding.fold(transcript, whir.round_folding_factor(0), whir.starting_folding_pow_bits());
    // The stripes past the last cell are zero.
    folding.weights.truncate(circuit.commitment.merkle.used_stripes);

    let mut batches = Vec::new();
    for (index, round) in whir.round_parameters().iter().enumerate() {
        let (root, mut values) = (read_digest(), read(round.ood_samples));
        transcript.observe_digest(root);
        let outside = values.iter().map(|&value| sample_outside(transcript, value)).collect();
        let (leaves, by) = folding.query(transcript, round, true);
        values.extend(leaves.iter().map(|[_, value]| value));
        folding.sum = by * horner(&values, by) + folding.sum;
        let queried = leaves.iter().map(|&[point, _]| point).collect();
        batches.push(Batch { by, variables: round.num_variables, outside, queried });

        let weights =
            folding.fold(transcript, whir.round_folding_factor(index + 1), round.folding_pow_bits);
        let limbs = |weight| generator().shifted_powers(weight).take(LIMBS);
        (folding.root, folding.weights) = (root, weights.into_iter().flat_map(limbs).collect());
    }

    let left = whir.final_sumcheck_rounds();
    let last = read(1 << left);
    transcript.observe(&last);
    for [point, value] in folding.query(transcript, &whir.final_round_config(), false).0 {
        // Else the polynomial that was sent is not the one that the last commitment folds to.
        assert_zero(horner(&last, point) - value);
    }
    folding.fold(transcript, left, whir.final_folding_pow_bits());

    let Folding { sum, point, .. } = folding;
    let (of_columns, power) = column_weights(&tables, row, first.by, &point);
    let later = batches.iter().map(|batch| batch.by * batch.weight(&point)).sum::<Value>();
    let weight = power * first.weight(&point) + of_columns + later;
    // Else some claim, on a column, a point outside the domain or a leaf, is false.
    assert_zero(weight * multilinear(&last, &point[point.len() - left..]) - sum);
}

fn table_shapes(circuit: &Circuit<()>) -> Vec<TableShape> {
    circuit
        .instances
        .iter()
        .map(|part| TableShape::new(part.log_height, part.table.width()))
        .collect()
}

fn sample_outside(transcript: &mut Transcript, value: Value) -> Value {
    let point = transcript.sample();
    transcript.observe(&[value]);
    point
}

/// The claims on the first commitment, without the columns' points, and their batched value.
fn first_batch(
    transcript: &mut Transcript,
    circuit: &Circuit<()>,
    columns: &[Vec<Value>],
) -> (Batch, Value) {
    let (whir, tables) = (&circuit.commitment.whir, table_shapes(circuit));
    let mut layout = Verifier::<F, Ext>::new(&tables, STRATEGY);
    let answers = read(whir.commitment_ood_samples());
    let sample = |&answer: &Value| {
        transcript.observe_constants(&seeds::of(|to| layout.add_virtual_eval(Ext::ZERO, to)));
        sample_outside(transcript, answer)
    };
    let outside = answers.iter().map(sample).collect();
    for (index, (table, values)) in tables.iter().zip(columns).enumerate() {
        let all = OpeningBatch::new((0..table.width()).collect(), Vec::new());
        let zeros = OpeningBatch::new(Ext::zero_vec(table.width()), Vec::new());
        let point = Point::new(Ext::zero_vec(table.num_variables()));
        transcript.observe_constants(&seeds::of(|to| {
            layout.add_claim_at(index, &all, &point, &zeros, to).expect("a value for each column");
        }));
        transcript.observe(values);
    }
    transcript.seed(&WhirShape::new(whir, tables.len()).domain_separator::<F, Ext>());
    transcript.observe_constants(&seeds::of(|to| _ = layout.batching_challenge(to)));
    let by = transcript.sample();

    let stacked =
        plan_stacked_layout(&tables).1.into_iter().flat_map(|table| &columns[table.idx()]);
    let sum = horner(&stacked.chain(&answers).copied().collect::<Vec<_>>(), by);
    (Batch { by, variables: whir.num_variables(), outside, queried: Vec::new() }, sum)
}

/// The weight at `point` of all the columns' claims, and the first power of `by` that they leave.
///
/// Each aligned power of two of columns has its weights in closed form.
fn column_weights(
    tables: &[TableShape],
    row: &[Value],
    by: Value,
    point: &[Value],
) -> (Value, Value) {
    let (mut sum, mut power, mut cells) = (Value::ZERO, Value::ONE, 0usize);
    for table in plan_stacked_layout(tables).1.iter().map(|placement| tables[placement.idx()]) {
        let (column, within) = point.split_at(point.len() - table.num_variables());
        let rows = equal(&row[row.len() - within.len()..], within);
        let mut first = cells >> within.len();
        let end = first + table.width();
        while first < end {
            let log = first.trailing_zeros().min((end - first).ilog2()) as usize;
            let (block, offset) = column.split_at(column.len() - log);
            sum = power * rows * corner(first >> log, block) * powers(by, offset) + sum;
            power *= by.exp_power_of_2(log);
            first += 1 << log;
        }
        cells = end << within.len();
    }
    (sum, power)
}

impl Batch {
    fn weight(&self, point: &[Value]) -> Value {
        let point = &point[point.len() - self.variables..];
        let outside = self.outside.iter().map(|&x| equal(&squares(x, self.variables), point));
        let queried = self.queried.iter().map(|&x| powers(x, point));
        horner(&outside.chain(queried).collect::<Vec<_>>(), self.by)
    }
}

impl Folding {
    /// Runs so many rounds of the sumcheck, and returns each corner's weight under their challenges.
    fn fold(&mut self, transcript: &mut Transcript, rounds: usize, work: usize) -> Vec<Value> {
        if rounds > 0 {
            let shape = SumcheckShape::new(rounds, work, Basis::Evaluation);
            transcript.seed(&shape.domain_separator::<F, Ext>());
        }
        let sent = read(2 * rounds);
        for pair in sent.chunks(2) {
            transcript.observe(pair);
            transcript.check_work(work, if work > 0 { program::input(1) } else { Value::ZERO });
            let (at_zero, leading, r) = (pair[0], pair[1], transcript.sample());
            self.sum = r * ((r - F::ONE) * leading + self.sum - at_zero.double()) + at_zero;
            self.point.push(r);
        }
        let challenges = &self.point[self.point.len() - rounds..];
        (0..1 << rounds).map(|index| corner(index, challenges)).collect()
    }

    /// Each query's point and folded leaf in the last commitment, and what batches them.
    fn query(
        &self,
        transcript: &mut Transcript,
        round: &RoundConfig,
        batched: bool,
    ) -> (Vec<[Value; 2]>, Value) {
        let depth = round.log_folded_domain_size;
        // Plonky3 opens a smaller domain whole, and draws nothing.
        assert!(round.num_queries < 1 << depth);
        transcript.check_work(round.pow_bits, program::input(1));
        let (indices, by) = transcript.sample_queries(round.num_queries, depth, batched);
        let tree = program::tree(self.root, depth, &self.weights);
        (indices.into_iter().map(|index| program::query(tree, index)).collect(), by)
    }
}
