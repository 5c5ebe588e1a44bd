//! The proven soundness of a shape, in the Johnson regime.
//!
//! The terms are those of Winterfell's own estimate, which reports only the largest and knows no
//! bus. Here they are added up, with the bus, the folding rounds and the hash.

use hq_winterfell_air::{DEGREE, bus};
use winter_verifier::crypto::Hasher;

use super::{Hash, Shape};
use crate::MAX_SIGNATURES;

/// The proximity parameters tried. The analysis needs at least 3, and fewer than half the rows.
const PROXIMITY: std::ops::RangeInclusive<u32> = 3..=32;

impl Shape {
    pub fn security_bits(self) -> f64 {
        -PROXIMITY.map(|m| self.error(m.into())).fold(1.0, f64::min).log2()
    }

    /// The chance that one attempt at a forgery succeeds, under the proximity parameter `m`.
    fn error(self, m: f64) -> f64 {
        let (options, rows, points) = (self.options(), self.rows() as f64, self.points() as f64);
        let field = (hq_suites::goldilocks::P as f64).powi(3);
        let (rate, fri) = (rows / points, options.to_fri_options());
        let list = m / (rate - 2.0 * m / points);

        // For each trace in the list: a root of the cleared sum, or of one of its denominators.
        let facts = rows * bus::FACTS_PER_ROW as f64 + MAX_SIGNATURES as f64 + 1.0;
        let bus = list * 2.0 * facts;
        let constraint_batching = list;
        let out_of_domain = list * list * ((DEGREE + 1) as f64 * (rows + 1.0) + rows - 1.0);
        let proximity_gap = (m + 0.5).powi(7) * points * points / (3.0 * rate.powf(1.5));
        // A fold combines `folding` words by powers of one challenge, on a domain that much smaller.
        let (folding, layers) = (fri.folding_factor() as f64, fri.num_fri_layers(self.points()));
        let one_fold = |layer: usize| {
            (folding - 1.0) * proximity_gap / folding.powi(2 * layer as i32)
                + folding * (2.0 * m + 1.0) * (points + 1.0) / rate.sqrt()
        };
        let folds: f64 = (1..=layers).map(one_fold).sum();
        let algebraic = (bus + constraint_batching + out_of_domain + proximity_gap + folds) / field;

        let agreement = (1.0 + 0.5 / m) * rate.sqrt();
        let queries = agreement.powi(options.num_queries() as i32)
            / f64::from(options.grinding_factor()).exp2();
        algebraic + queries + (-f64::from(Hash::COLLISION_RESISTANCE)).exp2()
    }
}
