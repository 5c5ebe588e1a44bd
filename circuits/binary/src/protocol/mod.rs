//! The verifier, from the commitment to its opening.
//!
//! The buses and the products each end in a claim about a weighted sum of cells. The layers trade the
//! share of hash outputs for one of hash inputs, and then all that is left is about the columns.
//!
//! # Soundness
//! The buses and the products need cells that were fixed before their challenges. The outputs are
//! not committed, but the inputs are, and that fixes their permutations. A claim about any other
//! outputs is false, and the layers turn it into a false claim about the columns.

pub mod bus;
pub mod gather;
pub mod products;
pub mod sumcheck;
pub mod weights;

use hq_binary_air::boundary::Boundary;
use hq_binary_air::layout::Layout;

use self::gather::Unknown;
use self::weights::Weights;
use crate::Circuit;
use crate::channel::{Backend, Channel};
use crate::field::{Ring, Scalar};
use crate::layers::LaneClaim;

impl Circuit {
    /// Checks that some trace meets every rule, and balances the messages of `boundary`.
    ///
    /// # Soundness
    /// `preamble` fixes `boundary`. Else a forger picks the statement after the challenges.
    pub fn verify<B: Backend>(
        &self,
        channel: &mut Channel<B>,
        preamble: &[B::Value],
        boundary: &Boundary,
    ) {
        let layout = &self.layout;
        preamble.iter().for_each(|&word| channel.absorb(word));
        let commitment = self.whir.read_commitment(channel);

        let (of_buses, buses) = bus::verify(channel, layout, boundary);
        // The proof of another statement ends here.
        if channel.backend.has_refused() {
            return;
        }
        let (of_products, products) = products::verify(channel, layout);
        let mut sums = vec![of_buses, of_products];

        // The prover splits the sum. If the whole is false, so is one share, and both are checked.
        let on_outputs = channel.read();
        let gathered = sumcheck::plain(channel, self.layers.variables(), on_outputs);
        let inputs = self.layers.verify(channel, outputs_claim(layout, &sums, gathered));
        let mix = channel.draw();
        let total = mix.mul_add(inputs.value, buses + products + on_outputs);
        sums.push(input_weights(layout, inputs, mix));

        let on_columns = sums.iter().fold(total, |rest, sum| rest + sum.known(layout));
        let (point, weighted) = sumcheck::plain(channel, self.whir.variables(), on_columns);
        let (weight, value) =
            (Unknown::Columns.weights_at(layout, &sums, &point)[0], channel.read());
        // Else the claims so far are about other cells than the committed ones.
        channel.assert_zero(weight.mul_add(value, weighted), "the sum of the columns");
        self.whir.check(channel, commitment, &point, value);
    }
}

/// What is left of the outputs' share after its sumcheck, which is the layers' to check.
pub fn outputs_claim<V: Scalar>(
    layout: &Layout,
    sums: &[Weights<V>],
    (point, value): (Vec<V>, V),
) -> LaneClaim<V> {
    let weights = Unknown::Outputs.weights_at(layout, sums, &point);
    LaneClaim { point, weights: std::array::from_fn(|lane| weights[lane]), value }
}

/// The sum of cells that the layers' last claim is about, times `mix`.
pub fn input_weights<V: Scalar>(layout: &Layout, claim: LaneClaim<V>, mix: V) -> Weights<V> {
    let mut weights = Weights::new(layout, claim.point);
    weights.add(
        layout,
        |table| &table.slots,
        |inputs| inputs,
        &claim.weights.map(|lane| lane * mix),
    );
    weights
}
