//! Searches WHIR's parameters for each tuning and size, and prints `src/whir/parameters/table.rs`.

use hq_binary::field::LIMBS;
use hq_binary::hash::DIGEST_LIMBS;
use hq_binary::whir::{CHALLENGES, MIN_LOG_STRIPE, Round, Tuning, VARIABLES};
use hq_multilinear::whir::Challenges;
use hq_multilinear::whir::search::{Aim, Cost, Search, print_table};

// Nanoseconds on one core.
const PERMUTATION: f64 = 130.0;
/// Fresh memory for a leaf and a node.
const NODES: f64 = 40.0;
/// A product by a point of the domain. A level of a transform has one for two symbols.
const PRODUCT: f64 = 0.6;
/// Copying a symbol, and moving it from its column to its leaf.
const MOVE: f64 = 1.0;
/// A query's share in the next sumcheck.
const QUERY: f64 = 1.5e3;
/// A claim's weight for one word of the polynomial that is sent whole.
const WEIGHT: f64 = 3.0;
/// Waking the threads, and a first batch of tries.
const GRIND: f64 = 100e3;
/// The prover outside WHIR.
const REST_PER_CELL: f64 = 4e3;
const REST: f64 = 30e6;

const LIMB_KIB: f64 = 8.0 / 1024.0;
/// The limbs that one permutation takes in.
const RATE: usize = 17;

struct Binary;

fn main() {
    print_table::<Binary, _>(&Tuning::ALL, VARIABLES, aim);
}

fn aim(tuning: Tuning, variables: usize) -> Aim {
    // A size at 21 variables, a step for each doubling, and what it is worth of the prover's time.
    let (kib, step, worth) = match tuning {
        Tuning::Fast => (220.0, 12.0, 0.01),
        Tuning::Balanced => (129.0, 9.0, 0.07),
        Tuning::Small => (80.0, 5.5, 0.6),
    };
    let cells = 3 << (variables - 2);
    let budget = kib + (variables as f64 - 21.0) * step;
    Aim { cells, budget, worth: worth * (REST + REST_PER_CELL * cells as f64), merging: 0.0 }
}

impl Search for Binary {
    const CHALLENGES: Challenges = CHALLENGES;
    /// The field is so large that the older theorem too can have all the bits, with no work.
    const OLDER_BITS: [f64; 2] = [128.0; 2];
    const JOHNSON: &[usize] = &[8, 16, 32, 64, 128, 256];
    const MAX_FOLD_WORK: usize = 0;
    const MIN_LOG_STRIPE: usize = MIN_LOG_STRIPE;

    fn round(round: &Round, cells: Option<usize>) -> Cost {
        let (levels, depth) = (round.log_stripe(), round.depth());
        let columns = cells.map_or(LIMBS << round.fold, |cells| cells.div_ceil(1 << levels));
        // The tag and the padding share a lane, and there is a node for each leaf.
        let hashing = ((columns + 1).div_ceil(RATE) + 1) as f64 * PERMUTATION + NODES;
        let encoding = columns as f64 * (MOVE + levels as f64 * PRODUCT / 2.0);
        let pruned = |level| round.reached(depth - level - 1) * f64::from(1 << level) * PRODUCT;
        let queried =
            columns as f64 * (0..levels).map(pruned).sum::<f64>() + round.queries as f64 * QUERY;

        let messages = DIGEST_LIMBS + 1 + LIMBS * (1 + 2 * round.fold);
        let opened = round.reached(depth) * columns as f64 + round.siblings() * DIGEST_LIMBS as f64;
        Cost {
            time: f64::from(1 << depth) * (hashing + encoding) + queried,
            kib: (messages as f64 + opened) * LIMB_KIB,
            merging: 0.0,
        }
    }

    fn closing(variables: usize) -> Cost {
        let limbs = LIMBS * ((1 << variables) + 2 * variables);
        // About 150 claims are left.
        let time = 150.0 * f64::from(1 << variables) * WEIGHT;
        Cost { time, kib: limbs as f64 * LIMB_KIB, merging: 0.0 }
    }

    fn grind(bits: usize) -> f64 {
        GRIND + f64::from(1 << bits) * PERMUTATION
    }
}
