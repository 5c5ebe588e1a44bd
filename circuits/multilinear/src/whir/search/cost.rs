//! What rounds cost, and what a tuning is willing to pay.

use crate::whir::Round;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// The prover's nanoseconds on one core.
    pub time: f64,
    pub kib: f64,
    /// The time that checking the proof adds to a merge.
    pub merging: f64,
}

pub struct Aim {
    /// The cells that a proof of this size tends to have.
    pub cells: usize,
    /// The most KiB.
    pub budget: f64,
    /// The time that those are worth.
    pub worth: f64,
    /// The weight of a later merge's time.
    pub merging: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Prices {
    pub kib: f64,
    pub merging: f64,
}

impl Cost {
    pub(super) fn at(self, prices: Prices) -> f64 {
        self.time + self.kib * prices.kib + self.merging * prices.merging
    }
}

impl Round {
    /// The expected number of nodes at `depth` that have a query below them.
    pub fn reached(&self, depth: usize) -> f64 {
        let nodes = f64::from(1 << depth);
        nodes * (1.0 - (1.0 - 1.0 / nodes).powi(self.queries as i32))
    }

    /// The expected number of siblings in the multiproof.
    pub fn siblings(&self) -> f64 {
        (1..=self.depth()).map(|at| 2.0 * self.reached(at - 1) - self.reached(at)).sum()
    }
}
