//! Sumchecks of degree 2. A round's message is its polynomial's coefficients of t and t². The
//! constant follows from the claim, so a false claim shows only in the caller's last check.

use hq_layered_air::LOG_LANES;

use crate::channel::{Backend, Channel};
use crate::field::Ring;

pub const DEGREE: usize = 2;

/// The order in which a weighted sumcheck binds its variables: the lanes come last.
pub fn order(variables: usize) -> impl Iterator<Item = usize> {
    (LOG_LANES..variables).chain(0..LOG_LANES)
}

/// From a claim that a polynomial's values on the cube, as a multilinear one, give `value` at
/// `point`, to a claim on the polynomial itself at a new point.
pub fn weighted<B: Backend>(
    channel: &mut Channel<B>,
    point: &mut [B::Value],
    mut value: B::Value,
) -> B::Value {
    for variable in order(point.len()) {
        (point[variable], value) = round(channel, value, point[variable]);
    }
    value
}

/// A round whose claim is the polynomial's value at 0, plus `share` of its rise from there to 1.
/// Returns the challenge, and the polynomial's value there.
pub fn round<B: Backend>(
    channel: &mut Channel<B>,
    value: B::Value,
    share: B::Value,
) -> (B::Value, B::Value) {
    let (linear, square, challenge) = (channel.read(), channel.read(), channel.draw());
    let constant = value - share * (linear + square);
    (challenge, square.mul_add(challenge, linear).mul_add(challenge, constant))
}
