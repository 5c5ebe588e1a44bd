//! Commits a list of cells, and opens its multilinear polynomial at one point.
//!
//! The protocol and its verifier are [`hq_multilinear::whir`]. This module gives them an additive
//! Reed–Solomon code, Keccak trees, parameters and a prover. See `docs/binary-commitment.md`.

mod code;
mod parameters;
#[cfg(feature = "prover")]
mod prover;

use std::ops::Deref;

use hq_multilinear::whir::{Challenges, Plan};
pub use hq_multilinear::whir::{Commitment, ProximityBound, Round};

pub use self::parameters::{MIN_LOG_STRIPE, Tuning, VARIABLES};
#[cfg(feature = "prover")]
pub use self::prover::Committed;
use crate::field::{F, LIMB_BITS, LIMBS};
use crate::hash::DIGEST_LIMBS;

/// Every bit of a challenge is a bit of a digest, so none is biased.
pub const CHALLENGES: Challenges =
    Challenges { base: (1u128 << LIMB_BITS) as f64, limbs: LIMBS, bias: 0.0 };

/// The commitment scheme for one number of cells. Its [`Plan`] has the verifier and the errors.
#[derive(Clone, Debug)]
pub struct Whir(Plan);

impl Whir {
    /// There are from 1 to 2^24 `cells`.
    pub fn new(tuning: Tuning, cells: usize) -> Self {
        Self::with_rounds(cells, parameters::rounds(tuning, cells))
    }

    /// Each round has the variables that the one before it leaves.
    pub fn with_rounds(cells: usize, rounds: Vec<Round>) -> Self {
        assert!(cells > 0, "a leaf needs a stripe");
        Self(Plan::new(CHALLENGES, cells, rounds))
    }

    /// A bound on the bytes of a commitment and its opening.
    pub fn max_proof_bytes(&self) -> usize {
        let round_limbs = |(round, columns): (Round, usize)| {
            let reached = |depth: usize| round.queries.min(1 << depth);
            // Each parent on a path has at most one child that is not on a path.
            let digests = 1 + (0..round.depth()).map(reached).sum::<usize>();
            let nonces = 1 + (1 + round.fold) * round.fold_work.min(1);
            let leaves = reached(round.depth()) * columns;
            leaves + DIGEST_LIMBS * digests + nonces + LIMBS * (1 + 2 * round.fold)
        };
        let closing = (1 << self.closing_variables()) + 2 * self.closing_variables();
        (self.trees().map(round_limbs).sum::<usize>() + LIMBS * closing) * size_of::<F>()
    }

    /// Each round, with the limbs in one of its leaves.
    fn trees(&self) -> impl Iterator<Item = (Round, usize)> {
        let later = self.rounds()[1..].iter().map(|&round| (round, LIMBS << round.fold));
        [(self.rounds()[0], self.stripes())].into_iter().chain(later)
    }
}

impl Deref for Whir {
    type Target = Plan;

    fn deref(&self) -> &Plan {
        &self.0
    }
}
