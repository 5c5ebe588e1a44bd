//! Searches WHIR's parameters for each tuning and size, and prints `src/whir/parameters/table.rs`.

use hq_layered::whir::{CHALLENGES, MIN_LOG_STRIPE, Round, Tuning, VARIABLES};
use hq_multilinear::whir::Challenges;
use hq_multilinear::whir::search::{Aim, Cost, Search, print_table};

// Nanoseconds on one core.
const WIDE_HASH: f64 = 185.0;
const NARROW_HASH: f64 = 115.0;
/// Fresh memory for a leaf and a node.
const NODES: f64 = 40.0;
/// One level of a transform, for one symbol.
const LEVEL: f64 = 0.19;
const QUERY_PER_COEFFICIENT: f64 = 0.7;
const FOLD_PER_COEFFICIENT: f64 = 80.0;
/// Waking the threads, and a first batch of tries.
const GRIND: f64 = 100e3;
/// The prover outside WHIR.
const REST_PER_CELL: f64 = 170.0;
const REST: f64 = 15e6;
/// What a merge spends on a child's gate, node and link.
const GATE: f64 = 4e3;
const MERGED_NODE: f64 = 8e3;
const MERGED_LINK: f64 = 12e3;

const ELEMENT_KIB: f64 = 31.0 / 8.0 / 1024.0;

struct Layered;

fn main() {
    print_table::<Layered, _>(&Tuning::ALL, VARIABLES, aim);
}

/// The cells of a power of two of signatures, or the most that a merge has.
fn typical_cells(tuning: Tuning, variables: usize) -> usize {
    match tuning {
        Tuning::Merge if variables < 25 => 1 << variables,
        _ => 3 << (variables - 2),
    }
}

fn aim(tuning: Tuning, variables: usize) -> Aim {
    // From a size at 22 variables, less for each halving and more for each doubling.
    let line = |kib: f64, less: f64, more: f64| {
        kib + (variables as f64 - 22.0) * if variables < 22 { less } else { more }
    };
    let (budget, worth, merging) = match tuning {
        Tuning::Fast => (line(225.0, 18.0, 18.0), 0.1, 0.0),
        Tuning::Balanced => (line(140.0, 15.0, 10.0).max(61.5), 1.0, 0.1),
        Tuning::Small => (line(73.0, 5.5, 9.0), 2.0, 0.0),
        Tuning::Merge => (line(103.5, 0.0, 10.0).max(133.5), 1.0, 1.0),
    };
    let cells = typical_cells(tuning, variables);
    Aim { cells, budget, worth: worth * (REST + REST_PER_CELL * cells as f64), merging }
}

impl Search for Layered {
    const CHALLENGES: Challenges = CHALLENGES;
    const OLDER_BITS: [f64; 2] = [113.0, 115.0];
    const JOHNSON: &[usize] = &[3, 4, 6, 8, 10, 12, 16, 20, 24, 32, 48];
    const MIN_LOG_STRIPE: usize = MIN_LOG_STRIPE;

    fn round(round: &Round, cells: Option<usize>) -> Cost {
        let stripes =
            cells.map_or(1 << round.fold, |cells| cells.div_ceil(1 << round.log_stripe()));
        let columns = if cells.is_some() { stripes } else { 5 * stripes };
        let [stripes, columns, links, queries, levels, depth, fold] = [
            stripes,
            columns,
            (columns - 5).div_ceil(15),
            round.queries,
            round.log_stripe(),
            round.depth(),
            round.fold,
        ]
        .map(|count| count as f64);
        let (stripe, leaves) = (levels.exp2(), depth.exp2());

        let tree = leaves * (links * WIDE_HASH + NARROW_HASH + NODES + columns * levels * LEVEL);
        let cosets = round.reached(round.log_inv_rate);
        let symbols = cosets * columns * stripe * LEVEL * (2.5 + (queries / cosets).log2());
        let weights = stripe * (FOLD_PER_COEFFICIENT + queries * QUERY_PER_COEFFICIENT);

        let opened = round.reached(round.depth()) * columns + 8.0 * round.siblings();
        let elements = opened + 15.0 + 11.0 * fold;

        let gates =
            queries * (stripes + 3.0 * levels + 2.0) + 2.0 * stripes + 8.0 * (fold + levels);
        let hashes = queries * depth * MERGED_NODE + (queries * links + 2.0 * fold) * MERGED_LINK;
        Cost {
            time: tree + symbols + weights,
            kib: elements * ELEMENT_KIB,
            merging: gates * GATE + hashes,
        }
    }

    fn closing(variables: usize) -> Cost {
        let words = ((1 << variables) + 2 * variables) as f64;
        Cost {
            time: 0.0,
            kib: 5.0 * words * ELEMENT_KIB,
            merging: words * (GATE + MERGED_LINK / 3.0),
        }
    }

    fn grind(bits: usize) -> f64 {
        GRIND + f64::from(1 << bits) * WIDE_HASH
    }
}
