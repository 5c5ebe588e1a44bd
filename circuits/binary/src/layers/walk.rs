//! The verifier's way from the output lanes back through the 24 rounds, to the input's bits.

use std::array::from_fn;

use p3_keccak::KeccakF;
use p3_symmetric::Permutation;

use super::claim::{BitClaim, LaneClaim};
use super::keccak::{COLUMNS, LANES, PLANES, ROUNDS, ROW_VARIABLES, SLICE_VARIABLES, chi};
use super::weights::Weights;
use crate::channel::{Backend, Channel};
use crate::field::{F, Ring, Scalar};
use crate::polynomial::{below, dot, eq_table, horner};

pub fn walk<B: Backend>(
    channel: &mut Channel<B>,
    permutations: usize,
    constants: &[u64; ROUNDS],
    outputs: LaneClaim<B::Value>,
) -> BitClaim<B::Value> {
    let outputs = start(channel, permutations, outputs);
    constants.iter().rfold(outputs, |claim, &constant| layer(channel, constant, claim))
}

/// A sumcheck's round of degree `DEGREE`. The prover sends every coefficient but that of t, which
/// follows from `sum`. Returns the challenge, and makes `sum` the polynomial's value there.
pub fn sum_round<B: Backend, const DEGREE: usize>(
    channel: &mut Channel<B>,
    sum: &mut B::Value,
) -> B::Value {
    let mut coefficients = channel.read_many(DEGREE);
    // In characteristic 2, the constant drops out of the values at 0 and 1.
    let linear = coefficients[1..].iter().fold(*sum, |rest, &higher| rest - higher);
    coefficients.insert(1, linear);
    let challenge = channel.draw();
    *sum = horner(&coefficients, challenge);
    challenge
}

/// Gives every lane a random weight, since the prover divides by the weights.
fn start<B: Backend>(
    channel: &mut Channel<B>,
    permutations: usize,
    LaneClaim { point, weights, value }: LaneClaim<B::Value>,
) -> BitClaim<B::Value> {
    let lanes = channel.read_many(LANES);
    // Else the layers would prove other outputs than the claim's.
    channel.assert_zero(dot(&weights, &lanes, B::Value::zero()) - value, "the hashes' outputs");
    let padding = B::Value::one() - below(permutations, &point);
    let padded = lanes.iter().zip(KeccakF.permute([0_u64; LANES]));
    let padded: Vec<_> =
        padded.map(|(&lane, of_zero)| padding.scale_add(F::new(of_zero), lane)).collect();
    let mix = channel.draw();
    BitClaim { point, weights: Weights::of_lanes(mix), value: horner(&padded, mix) }
}

/// From a claim on a round's output to one on its input.
fn layer<B: Backend>(
    channel: &mut Channel<B>,
    constant: u64,
    BitClaim { mut point, weights, mut value }: BitClaim<B::Value>,
) -> BitClaim<B::Value> {
    value = value - weights.of_constant(constant);
    for coordinate in &mut point {
        let (linear, square, challenge) = (channel.read(), channel.read(), channel.draw());
        let at_zero = value - *coordinate * (linear + square);
        (*coordinate, value) = (challenge, horner(&[at_zero, linear, square], challenge));
    }
    let row: [_; ROW_VARIABLES] = from_fn(|_| sum_round::<B, 3>(channel, &mut value));
    let bits: [_; COLUMNS] = from_fn(|_| channel.read());

    let (slice, plane) = row.split_at(SLICE_VARIABLES);
    let (lanes, planes) = (weights.at(slice), eq_table(plane, B::Value::one()));
    let expected = (0..COLUMNS).fold(B::Value::zero(), |sum, x| {
        let column: [_; PLANES] = from_fn(|y| lanes[x + COLUMNS * y]);
        dot(&column, &planes, B::Value::zero()).mul_add(chi(&bits, x), sum)
    });
    // Else the round's output need not be χ of the bits that the next layer takes up.
    channel.assert_zero(expected - value, "a round of Keccak");
    let mix = channel.draw();
    BitClaim { point, weights: Weights::of_row(&row, mix), value: horner(&bits, mix) }
}
