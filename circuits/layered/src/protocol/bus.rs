//! LogUp: the buses balance if the fractions count / fingerprint of all messages add up to zero.
//!
//! The fractions are the leaves of a tree of sums for each lane. The prover sends the roots, and a
//! sumcheck for each level takes a claim on it down to the next (GKR, ePrint 2023/1284).

use hq_layered_air::form::Form;
use hq_layered_air::layout::Layout;
use hq_layered_air::{LANES, LOG_LANES};

use super::sumcheck::{self, DEGREE};
use super::weights::Weights;
use crate::channel::{Backend, Channel};
use crate::field::{Ring, Scalar};
use crate::polynomial::{below, eq_range, evaluate, line};

/// A fingerprint is a challenge, plus one times the bus's number, plus one times each field.
pub const FIELDS_AT: usize = 2;

/// How many challenges the fingerprints take.
pub fn challenges(layout: &Layout) -> usize {
    let messages = layout.instances.iter().flat_map(|instance| &instance.table.messages);
    FIELDS_AT + messages.map(|message| message.fields.len()).max().unwrap_or(0)
}

/// Returns a sum of cells, and the value that it has if the buses balance.
pub fn verify<B: Backend>(
    channel: &mut Channel<B>,
    layout: &Layout,
) -> (Weights<B::Value>, B::Value) {
    let fingerprint = channel.draw_many(challenges(layout));
    let (counts, denominators) = (channel.read_many(LANES), channel.read_many(LANES));
    let add = |(a, b): (B::Value, B::Value), (&c, &d)| (a.mul_add(d, b * c), b * d);
    let (total, _) = counts.iter().zip(&denominators).fold((Ring::zero(), Ring::one()), add);
    // Else a fact is required that no row provides.
    channel.assert_zero(total, "the buses' balance");

    let mut point = channel.draw_many(LOG_LANES);
    let [mut count, mut denominator] =
        [counts, denominators].map(|roots| evaluate(&roots, 0, &point));
    for _ in LOG_LANES..layout.messages().variables() {
        let mix = channel.draw();
        let value = sumcheck::weighted(channel, &mut point, mix.mul_add(denominator, count));
        let [a, b, c, d] = std::array::from_fn(|_| channel.read());
        // Else a node is not a / b + c / d.
        channel
            .assert_zero(mix.mul_add(b, a).mul_add(d, b * c) - value, "a level of the buses' sum");
        let side = channel.draw();
        (count, denominator) = (line(a, c, side), line(b, d, side));
        point.insert(LOG_LANES, side);
    }
    let mix = channel.draw();
    // Past the last message, each leaf is 0 / 1.
    let padding = B::Value::one() - below(layout.messages().len, &point);
    (weights(layout, &fingerprint, point, mix), mix.mul_add(denominator - padding, count))
}

/// The messages' counts plus `mix` times their fingerprints, as multilinear polynomials at `point`.
pub fn weights<V: Scalar>(layout: &Layout, fingerprint: &[V], point: Vec<V>, mix: V) -> Weights<V> {
    let fingerprint: Vec<_> = fingerprint.iter().map(|&challenge| challenge * mix).collect();
    let (mut weights, one) = (Weights::new(layout, point), Form::from(1));
    for (at, (instance, start)) in layout.instances.iter().zip(layout.messages().starts).enumerate()
    {
        let (messages, log_rows) = (&instance.table.messages, instance.log_rows);
        let shares =
            eq_range(&weights.point[log_rows..], V::one(), start >> log_rows, messages.len());
        let weights = weights.of(layout, at);
        for (message, share) in messages.iter().zip(shares) {
            weights.add(&message.count, share, V::one());
            weights.add(
                &one,
                share,
                fingerprint[1].scale_add(message.bus.number(), fingerprint[0]),
            );
            for (field, &challenge) in message.fields.iter().zip(&fingerprint[FIELDS_AT..]) {
                weights.add(field, share, challenge);
            }
        }
    }
    weights
}

pub fn degrees(layout: &Layout) -> usize {
    let levels = LOG_LANES..layout.messages().variables();
    LOG_LANES + levels.map(|variables| DEGREE * variables + 2).sum::<usize>() + 1
}
