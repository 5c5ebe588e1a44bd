//! Ring switching: from a claim on the input's bits to one on its lanes.
//!
//! A *twist* is a map φ(s) = Σ c_k · s^(2^k), over k below 64. It is additive, and a bit is 0 or 1,
//! so φ of a weighted sum of bits is their sum with φ of the weights. The 64 slices share their
//! weights, so their twisted sums, times x^z, add up to a weighted sum of whole lanes.

use std::array::from_fn;

use super::claim::{BitClaim, LaneClaim};
use super::keccak::{LANE_BITS, LANE_VARIABLES, LANES};
use super::walk::sum_round;
use super::weights::powers;
use crate::channel::{Backend, Channel};
use crate::field::{F, Ring, Scalar};
use crate::polynomial::{dot, eq, eq_table};

#[derive(Clone, Debug)]
pub struct Twist<V> {
    coefficients: [V; LANE_BITS],
}

impl<V: Scalar> Twist<V> {
    pub fn new(mix: V) -> Self {
        Self { coefficients: powers(mix) }
    }

    pub fn apply(&self, value: V) -> V {
        dot(&self.coefficients, &squares(value), V::zero())
    }

    /// Becomes the line through s ↦ φ((1 + `old`) · s) and s ↦ φ(`old` · s), at `new`.
    pub fn bind(&mut self, old: V, new: V) {
        for (coefficient, old) in self.coefficients.iter_mut().zip(squares(old)) {
            *coefficient = *coefficient * eq(old, new);
        }
    }
}

pub fn to_lanes<B: Backend>(
    channel: &mut Channel<B>,
    BitClaim { mut point, weights, mut value }: BitClaim<B::Value>,
) -> LaneClaim<B::Value> {
    let lane: [_; LANE_VARIABLES] = from_fn(|_| sum_round::<B, 2>(channel, &mut value));
    let lanes = eq_table(&lane, B::Value::one());
    let (sums, mut slices) = (channel.read_many(LANE_BITS), weights.slices());
    slices.extend_from_within(..);
    let by_lane = weights.against(|n| dot(&sums, &slices[n..], B::Value::zero()));
    // Else the slices need not be those of the first round's input.
    channel.assert_zero(dot(&by_lane, &lanes, B::Value::zero()) - value, "the hashes' inputs");

    let mut twist = Twist::new(channel.draw());
    let add_slice =
        |sum, (z, &slice): (usize, _)| twist.apply(slice).scale_add(F::new(1_u64 << z), sum);
    let mut value = sums.iter().enumerate().fold(B::Value::zero(), add_slice);
    for coordinate in &mut point {
        let challenge = sum_round::<B, 2>(channel, &mut value);
        twist.bind(*coordinate, challenge);
        *coordinate = challenge;
    }
    LaneClaim { point, weights: from_fn::<_, LANES, _>(|lane| twist.apply(lanes[lane])), value }
}

/// `value`, its square, the square of that, and so on.
fn squares<V: Scalar>(value: V) -> [V; LANE_BITS] {
    let mut squares = [value; LANE_BITS];
    (1..LANE_BITS).for_each(|k| squares[k] = squares[k - 1] * squares[k - 1]);
    squares
}
