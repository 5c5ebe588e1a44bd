//! Turns a claim on the outputs of many Keccak-f\[1600\] permutations into a claim on their inputs.
//!
//! Every round is a layer, and nothing between the inputs and the outputs is committed. The layers
//! speak of single bits, and the two ends of whole lanes. `docs/binary-layers.md` has each message.

mod claim;
mod keccak;
#[cfg(feature = "prover")]
mod prover;
mod switch;
#[cfg(all(test, feature = "prover"))]
mod tests;
mod walk;
mod weights;

pub use self::claim::LaneClaim;
pub use self::keccak::LANES;
use self::keccak::{COLUMNS, LANE_BITS, LANE_VARIABLES, ROUND_CONSTANTS, ROUNDS, ROW_VARIABLES};
#[cfg(feature = "prover")]
pub use self::prover::Batch;
use crate::channel::{Backend, Channel};

/// The prover's vectors are full from 2^9 permutations on.
pub const MIN_VARIABLES: usize = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layers {
    pub permutations: usize,
}

impl Layers {
    pub fn variables(&self) -> usize {
        (self.permutations.next_power_of_two().ilog2() as usize).max(MIN_VARIABLES)
    }

    /// Returns a claim on the inputs. If `outputs` is false, then so is that claim or a check has
    /// failed, except with the probability that [`Self::degrees`] gives.
    ///
    /// # Soundness
    /// The transcript must already bind `outputs` and the inputs, and the caller must check the
    /// claim that it gets, with zeros past the last permutation.
    pub fn verify<B: Backend>(
        &self,
        channel: &mut Channel<B>,
        outputs: LaneClaim<B::Value>,
    ) -> LaneClaim<B::Value> {
        assert_eq!(outputs.point.len(), self.variables(), "the shape fixes the point's length");
        let inputs = walk::walk(channel, self.permutations, &ROUND_CONSTANTS, outputs);
        switch::to_lanes(channel, inputs)
    }

    /// The sum of the degrees of all polynomials tested. Over 2^192, it bounds the error.
    pub fn degrees(&self) -> usize {
        // Three kinds of lists are each mixed by the powers of one challenge.
        self.sumcheck_words() + (LANES - 1) + ROUNDS * (COLUMNS - 1) + (LANE_BITS - 1)
    }

    /// The words in the proof.
    pub fn words(&self) -> usize {
        self.sumcheck_words() + LANES + ROUNDS * COLUMNS + LANE_BITS
    }

    /// A polynomial takes as many words as its degree.
    fn sumcheck_words(&self) -> usize {
        let layer = 2 * self.variables() + 3 * ROW_VARIABLES;
        ROUNDS * layer + 2 * LANE_VARIABLES + 2 * self.variables()
    }
}
