//! The chance that a forger passes each of WHIR's challenges, at the Johnson bound.
//!
//! These are the round-by-round errors of Theorem 5.2 in the WHIR paper (ePrint 2024/1586). A word
//! is *near* a codeword if all their stripes agree at a share `(1 + 1/2m)·√ρ` of the leaves.

use super::{Plan, Round};

/// Where a proof system's challenges come from.
#[derive(Clone, Copy, Debug)]
pub struct Challenges {
    /// The number of elements in the base field.
    pub base: f64,
    /// The elements in a challenge.
    pub limbs: usize,
    /// What the low bits of an element favour any set by.
    pub bias: f64,
}

/// The theorem that says how few challenges fold a far word into a near one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProximityBound {
    /// Theorem 5.12 of ePrint 2026/2056, which is 4.4 in its revision of November 2026.
    Current,
    /// Theorem 4.6 of ePrint 2025/2055.
    Older,
}

impl Plan {
    /// The terms whose sum bounds the chance of opening a commitment to a false value.
    pub fn errors(&self, bound: ProximityBound) -> Vec<(&'static str, f64)> {
        let from = self.challenges;
        let sum = |term: &dyn Fn(&Round) -> f64| self.rounds.iter().map(term).sum();
        // Queries are batched with the next commitment's sample, or else alone.
        let (mut batching, mut queries) = (0.0, 0);
        for round in &self.rounds {
            batching += round.batching_error(from, queries + 1);
            queries = round.queries;
        }
        batching += from.chance(queries as f64);
        let closing = from.chance(2.0 * self.closing_variables() as f64);
        vec![
            ("WHIR queries", sum(&|round| round.query_error(from))),
            ("WHIR folds", sum(&|round| round.fold_error(from, bound))),
            ("WHIR samples", sum(&|round| round.sample_error(from))),
            ("WHIR batching", batching),
            ("WHIR sumcheck", sum(&|round| round.sumcheck_error(from)) + closing),
        ]
    }
}

impl Round {
    /// Every query falls where the folded word agrees with a codeword that is not near it.
    pub fn query_error(&self, from: Challenges) -> f64 {
        (self.agreement() + from.bias).powi(self.queries as i32) * from.luck(self.query_work)
    }

    /// A codeword is near the folded word, and is not the fold of one that was near before.
    ///
    /// Then some stripe of the result lacks mutual correlated agreement. The folds leave
    /// `2^(fold − 1)`, …, 2, 1 stripes.
    pub fn fold_error(&self, from: Challenges, bound: ProximityBound) -> f64 {
        let stripes = f64::from((1 << self.fold) - 1);
        from.chance(stripes * self.bad_challenges(bound)) * from.luck(self.fold_work)
    }

    /// Two near codewords have the same value at the point outside the domain.
    pub fn sample_error(&self, from: Challenges) -> f64 {
        let pairs = self.list_size().powi(2) / 2.0;
        from.chance(pairs * f64::from(1 << self.variables)) * from.luck(self.fold_work)
    }

    /// For some near codeword, so many new claims cancel what is false among them or before.
    ///
    /// This is twice the count of roots, as Plonky3 has it.
    pub fn batching_error(&self, from: Challenges, claims: usize) -> f64 {
        from.chance(2.0 * claims as f64 * self.list_size())
    }

    /// For some near codeword, a wrong round polynomial meets the right one at the challenge.
    pub fn sumcheck_error(&self, from: Challenges) -> f64 {
        from.chance(2.0 * self.fold as f64 * self.list_size()) * from.luck(self.fold_work)
    }

    fn agreement(&self) -> f64 {
        (1.0 + 0.5 / self.johnson as f64) / f64::from(1 << self.log_inv_rate).sqrt()
    }

    /// The Johnson bound, which needs only the code's distance, and so holds for stripes together.
    fn list_size(&self) -> f64 {
        (self.johnson << self.log_inv_rate) as f64
    }

    /// The challenges at which two stripes lack mutual correlated agreement.
    fn bad_challenges(&self, bound: ProximityBound) -> f64 {
        let len = f64::from(1 << self.depth());
        // Both theorems take the degree, not the dimension, over the length.
        let rate = f64::from((1 << self.log_stripe()) - 1) / len;
        match bound {
            ProximityBound::Current => {
                8.0 * len * (self.johnson as f64 + 0.5).powi(3) / (3.0 * rate)
            }
            ProximityBound::Older => {
                // Its mutual form needs twice the multiplicity for the same distance.
                let (m, distance) = (2.0 * self.johnson as f64 + 0.5, 1.0 - self.agreement());
                let each = (2.0 * m.powi(5) + 3.0 * m * distance * rate) / (3.0 * rate.powf(1.5));
                each * len + m / rate.sqrt()
            }
        }
    }
}

impl Challenges {
    /// That a challenge is one of `count`.
    fn chance(self, count: f64) -> f64 {
        count / self.base.powi(self.limbs as i32)
    }

    /// That one try is a proof of so many bits of work.
    fn luck(self, work: usize) -> f64 {
        if work == 0 { 1.0 } else { 0.5f64.powi(work as i32) + self.bias }
    }
}
