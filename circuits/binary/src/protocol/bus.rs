//! The buses balance if the fingerprints of all messages provided, and of all required, have the
//! same product. Sums of fractions would not do: in characteristic 2, two equal messages cancel.
//!
//! Each side's fingerprints are the leaves of a tree of products. The prover sends both roots, and a
//! sumcheck for each level takes the claim on them down to the next (Thaler, ePrint 2013/351).

use hq_binary_air::boundary::Boundary;
use hq_binary_air::bus::{Bus, Side};
use hq_binary_air::layout::Layout;

use super::sumcheck::{self, DEGREE};
use super::weights::Weights;
use crate::channel::{Backend, Channel};
use crate::field::{F, Ring, Scalar};
use crate::polynomial::line;

/// One for the bus's number, and one for each field.
pub const CHALLENGES: usize = 1 + Bus::MAX_FIELDS;

/// Of both trees.
pub fn depth(layout: &Layout) -> usize {
    let [provided, required] = Side::ALL.map(|side| layout.messages(side).variables());
    provided.max(required)
}

/// 1, plus each of a message's `values` times its challenge. The zeros that pad a stack give 1.
#[inline]
pub fn fingerprint<V: Scalar>(challenges: &[V], values: impl Iterator<Item = F>) -> V {
    values.zip(challenges).fold(V::one(), |sum, (value, challenge)| challenge.scale_add(value, sum))
}

/// Returns a sum of cells, and its value if the tables' messages balance those of `boundary`.
pub fn verify<B: Backend>(
    channel: &mut Channel<B>,
    layout: &Layout,
    boundary: &Boundary,
) -> (Weights<B::Value>, B::Value) {
    let challenges = channel.draw_many(CHALLENGES);
    let [mut provided, mut required] = [channel.read(), channel.read()];
    let mut totals = [provided, required];
    boundary.messages(layout.heights, &mut |side, bus, fields| {
        let values = [F::new(bus.number())].into_iter().chain(fields.iter().copied());
        totals[side as usize] = totals[side as usize] * fingerprint(&challenges, values);
    });
    // Else a fact is required that nothing provides, or the reverse.
    channel.assert_zero(totals[0] + totals[1], "the buses' balance");

    let mut point = Vec::new();
    for _ in 0..depth(layout) {
        let mix = channel.draw();
        let claimed = sumcheck::weighted(channel, &mut point, mix.mul_add(required, provided));
        let [left, right] = [(); 2].map(|()| [channel.read(), channel.read()]);
        let nodes = mix.mul_add(left[1] * right[1], left[0] * right[0]);
        // Else a node is not the product of its children.
        channel.assert_zero(nodes + claimed, "a level of the buses' product");
        let child = channel.draw();
        [provided, required] = [0, 1].map(|side| line(left[side], right[side], child));
        point.insert(0, child);
    }
    let (mix, one) = (channel.draw(), B::Value::one());
    (weights(layout, &challenges, point, mix), mix.mul_add(required + one, provided + one))
}

/// The fingerprints less their 1 at `point`: those provided, plus `mix` times those required.
pub fn weights<V: Scalar>(layout: &Layout, challenges: &[V], point: Vec<V>, mix: V) -> Weights<V> {
    let mut weights = Weights::new(layout, point);
    let mixed = Vec::from_iter(challenges.iter().map(|&challenge| challenge * mix));
    for (side, factors) in Side::ALL.into_iter().zip([challenges, &mixed]) {
        weights.add(layout, |table| table.messages(side), |message| &message.forms, factors);
    }
    weights
}

/// A side's product has a factor for each of its messages. The verifier sends it at most one for
/// each row, and one for the root.
pub fn fingerprint_degree(layout: &Layout) -> usize {
    let [provided, required] = Side::ALL.map(|side| layout.messages(side).len);
    provided.max(required) + layout.heights.iter().sum::<usize>() + 1
}

/// For each level's mix, sumcheck and child, and the last mix.
pub fn degrees(layout: &Layout) -> usize {
    (0..depth(layout)).map(|variables| 1 + DEGREE * variables + 1).sum::<usize>() + 1
}
