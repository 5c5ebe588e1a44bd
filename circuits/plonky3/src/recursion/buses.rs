//! Checks that a child's buses balance, down to one claim on its tables' messages.

use hq_plonky3_air::TableAir;
use hq_plonky3_air::merge::program::{self, Value, assert_zero};
use hq_suites::koala::F;
use p3_field::PrimeCharacteristicRing;
use p3_multi_stark::fractional_gkr::transcript::{FractionGkrShape, ROUND_POLY_LEN};
use p3_multi_stark::lookup::LookupPlan;
use p3_multi_stark::lookup::transcript::LookupShape;

use super::inputs::read;
use super::polynomial::{corner, equal, round};
use super::transcript::Transcript;
use crate::Ext;

/// The messages' weighted sum at `point` is `sum`.
pub struct Buses {
    pub point: Vec<Value>,
    pub sum: Value,
    /// What each field of a message is multiplied by.
    pub field_weights: Vec<Value>,
    /// For each instance, each message's weight and what its bus adds to it.
    pub messages: Vec<Vec<[Value; 2]>>,
}

pub fn verify(transcript: &mut Transcript, airs: &[&TableAir], heights: &[usize]) -> Buses {
    let plan = LookupPlan::<F>::build::<Ext, _>(airs, heights).ok().flatten();
    let shape = LookupShape::new(&plan.expect("every shape has messages, and fewer than p"));
    transcript.seed(&shape.domain_separator::<F, Ext>());
    let (alpha, beta) = (transcript.sample(), transcript.sample());
    let (point, numerator, denominator) = fractions(transcript, shape.num_variables);
    let theta = transcript.sample();

    let bus_step = beta.exp_u64(shape.max_width as u64);
    let mut messages = vec![Vec::new(); airs.len()];
    for instance in &shape.instances {
        let block = &point[..shape.num_variables - instance.num_variables];
        let blocks = instance.base_offset >> instance.num_variables..;
        let message = |(index, &bus): (usize, &usize)| {
            [corner(index, block), theta * (bus_step * F::from_usize(bus + 1) + alpha - F::ONE)]
        };
        messages[instance.air_index] = blocks.zip(&instance.bus_ids).map(message).collect();
    }
    let field_weights = beta.shifted_powers(-theta).take(shape.max_width).collect::<Vec<_>>();
    Buses { point, sum: theta * (denominator - F::ONE) + numerator, field_weights, messages }
}

/// GKR from a sum of fractions that is zero, to its numerators and denominators at one point.
fn fractions(transcript: &mut Transcript, num_variables: usize) -> (Vec<Value>, Value, Value) {
    transcript.seed(&FractionGkrShape { num_variables }.domain_separator::<F, Ext>());
    let (mut point, mut numerator, mut denominator) = (Vec::new(), Value::ZERO, read(1)[0]);
    // Else the sum is 0/0.
    program::inverse(denominator);
    transcript.observe(&[denominator]);
    for layer in 0..num_variables {
        let lambda = transcript.sample();
        let (mut sum, mut next) = (lambda * denominator + numerator, Vec::new());
        for _ in 0..layer {
            let sent = read(ROUND_POLY_LEN);
            transcript.observe(&sent);
            let challenge = transcript.sample();
            sum = round(&sent, sum, challenge);
            next.push(challenge);
        }
        let halves = read(4);
        let [n0, d0, n1, d1] = [0, 1, 2, 3].map(|i| halves[i]);
        // Else a layer's fractions are not the sums of those below.
        assert_zero(equal(&point, &next) * (d0 * (lambda * d1 + n1) + d1 * n0) - sum);
        transcript.observe(&halves);
        let branch = transcript.sample();
        (numerator, denominator) = (branch * (n1 - n0) + n0, branch * (d1 - d0) + d0);
        point = [vec![branch], next].concat();
    }
    (point, numerator, denominator)
}
