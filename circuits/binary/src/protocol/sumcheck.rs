//! Sumchecks of degree 2, from bit 0 up. The prover leaves out the one coefficient that follows from
//! the claim, so a false claim shows only in a later check.

use crate::channel::{Backend, Channel};
use crate::polynomial::horner;

pub const DEGREE: usize = 2;

/// From the claim that a polynomial's values on the cube, as a multilinear one, give `value` at
/// `point`, to its own value at the point that takes the place of that one.
pub fn weighted<B: Backend>(
    channel: &mut Channel<B>,
    point: &mut [B::Value],
    value: B::Value,
) -> B::Value {
    point.iter_mut().fold(value, |value, coordinate| {
        let [linear, square] = [channel.read(), channel.read()];
        let constant = value + *coordinate * (linear + square);
        *coordinate = channel.draw();
        horner(&[constant, linear, square], *coordinate)
    })
}

/// From the claim that a polynomial's values on the cube add up to `sum`, to a point and its value.
pub fn plain<B: Backend>(
    channel: &mut Channel<B>,
    variables: usize,
    mut sum: B::Value,
) -> (Vec<B::Value>, B::Value) {
    let round = |_| {
        // The constant is in the values at both 0 and 1, so it cancels in their sum.
        let [constant, square, challenge] = [channel.read(), channel.read(), channel.draw()];
        sum = horner(&[constant, sum + square, square], challenge);
        challenge
    };
    ((0..variables).map(round).collect(), sum)
}
