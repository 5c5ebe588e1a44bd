//! Commits a multilinear polynomial, and opens it at one point.
//!
//! The protocol and its verifier are [`hq_multilinear::whir`]. This module gives them a code over
//! the powers of a generator, parameters and a prover.

mod parameters;
#[cfg(feature = "prover")]
mod prover;

use hq_multilinear::whir::{self, Challenges, Leaf, Opened, Plan, Root, squares};
pub use hq_multilinear::whir::{Commitment, ProximityBound, Round};
use hq_suites::koala::P;

pub use self::parameters::{MIN_LOG_STRIPE, Tuning, VARIABLES};
#[cfg(feature = "prover")]
pub use self::prover::Committed;
use crate::channel::{Backend, Channel};
use crate::field::LIMBS;

pub const CHALLENGES: Challenges =
    Challenges { base: P as f64, limbs: LIMBS, bias: 1.0 / P as f64 };

/// The commitment scheme for one number of cells. Its [`Plan`] has the verifier and the errors.
#[derive(Clone, Debug)]
pub struct Whir(Plan);

impl Whir {
    /// `cells` is a multiple of 16, and needs a number of variables in [`VARIABLES`].
    pub fn new(tuning: Tuning, cells: usize) -> Self {
        Self::with_rounds(cells, parameters::rounds(tuning, p3_util::log2_ceil_usize(cells)))
    }

    /// Each round has the variables that the one before it leaves.
    pub fn with_rounds(cells: usize, rounds: Vec<Round>) -> Self {
        assert!(cells.is_multiple_of(16), "cells come in whole groups of lanes");
        Self(Plan::new(CHALLENGES, cells, rounds))
    }
}

impl std::ops::Deref for Whir {
    type Target = Plan;

    fn deref(&self) -> &Plan {
        &self.0
    }
}

impl<B: Backend> whir::Channel for Channel<B> {
    type Value = B::Value;

    fn read(&mut self) -> Self::Value {
        Self::read(self)
    }

    fn read_root(&mut self) -> Root<Self::Value> {
        Self::read_root(self)
    }

    fn draw(&mut self) -> Self::Value {
        Self::draw(self)
    }

    fn check_work(&mut self, bits: usize) {
        Self::check_work(self, bits);
    }

    fn query(
        &mut self,
        root: Root<Self::Value>,
        depth: usize,
        leaf: Leaf,
        count: usize,
    ) -> Vec<Opened<Self::Value>> {
        Self::query(self, root, depth, leaf, count)
    }

    fn assert_zero(&mut self, value: Self::Value, check: &'static str) {
        Self::assert_zero(self, value, check);
    }

    fn basis(x: Self::Value, count: usize) -> Vec<Self::Value> {
        squares(x, count)
    }
}
