//! Searches WHIR's parameters for each profile and size, and prints the table in `parameters.rs`.
//!
//! It takes the least modelled time whose expected size is within the profile's budget. The model's
//! unit costs were read off profiles of the prover with AVX-512.

use std::collections::BTreeSet;

use hq_plonky3::parameters::{Parameters, Whir};
use hq_plonky3::{Circuit, Mix, Shape};
use hq_plonky3_air::DEGREE;
use hq_statement::{MIN_SECURITY_BITS, Profile};
use hq_suites::KoalaSuite;

/// KiB for 1,024 signatures, and KiB more for twice as many.
const BUDGETS: [(Profile, f64, f64); 3] =
    [(Profile::Fast, 332.0, 20.0), (Profile::Balanced, 220.0, 14.0), (Profile::Small, 176.0, 11.0)];

const ELEMENT_BYTES: f64 = 31.0 / 8.0;

// Nanoseconds on one core.
const NARROW_HASH: f64 = 95.0;
const WIDE_HASH: f64 = 160.0;
const STRIPE_SYMBOL: f64 = 3.5;
const LATER_SYMBOL: f64 = 4.5;
const QUERY_PER_COEFFICIENT: f64 = 0.9;
const FOLD_PER_COEFFICIENT: f64 = 80.0;
/// The trace, the buses and the zerocheck.
const PER_CELL: f64 = 50.0;
const FIXED: f64 = 50e6;

struct Candidate {
    grinding_bits: usize,
    rounds: Vec<(usize, usize)>,
    seconds: f64,
    kib: f64,
}

/// The same for a merge, at 27 variables and for each one more. No merged proof may pass 228 KiB.
const MERGE_BUDGET: (f64, f64) = (220.0, 3.0);

fn main() {
    let variables: BTreeSet<_> = Shape::merges().map(|shape| shape.variables()).collect();
    for variables in variables {
        let served: Vec<_> =
            Shape::merges().filter(|shape| shape.variables() == variables).collect();
        // The widest leaves make the largest proof.
        let largest =
            served.iter().copied().max_by_key(Shape::cells).expect("a shape of this size");
        let budget = MERGE_BUDGET.0 + MERGE_BUDGET.1 * (variables as f64 - 27.0);
        print_best(&variables.to_string(), &candidates(largest), budget, &served);
    }
    for capacity in (2..=12).map(|log| 1 << log) {
        let vote = |shape: &Shape| shape.capacity() == capacity && shape.mix() == Mix::Vote;
        let typical = Shape::all().find(vote).expect("a step at every power of two");
        let variables = typical.variables();
        let candidates = candidates(typical);
        for (profile, kib_at_1024, kib_a_doubling) in BUDGETS {
            let budget = kib_at_1024 + kib_a_doubling * (capacity as f64 / 1024.0).log2();
            let served =
                Shape::flat().filter(|s| s.profile() == profile && s.variables() == variables);
            let key = format!("(Profile::{profile:?}, {variables})");
            print_best(&key, &candidates, budget, &served.collect::<Vec<_>>());
        }
    }
}

/// The fastest first.
fn candidates(shape: Shape) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    extend(shape, &mut Vec::new(), &mut candidates);
    candidates.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    candidates
}

fn print_best(key: &str, candidates: &[Candidate], budget: f64, served: &[Shape]) {
    let mut within = candidates.iter().filter(|candidate| candidate.kib <= budget);
    let secure = |candidate: &&Candidate| served.iter().all(|&shape| is_secure(shape, candidate));
    let Candidate { grinding_bits, rounds, seconds, kib } =
        within.find(secure).expect("some parameters reach the floor");
    println!("{key} => ({grinding_bits}, &{rounds:?}),");
    eprintln!("    {seconds:.3} s on one core, {kib:.0} KiB");
}

fn is_secure(shape: Shape, candidate: &Candidate) -> bool {
    let parameters =
        Parameters { grinding_bits: candidate.grinding_bits, rounds: &candidate.rounds };
    let report = Circuit::with_parameters(KoalaSuite::Poseidon2, shape, parameters, ())
        .and_then(|s| s.security());
    report.is_ok_and(|report| report.require_security(MIN_SECURITY_BITS).is_ok())
}

/// Adds every way to finish `rounds`.
fn extend(shape: Shape, rounds: &mut Vec<(usize, usize)>, found: &mut Vec<Candidate>) {
    let left = shape.variables() - rounds.iter().map(|(_, fold)| fold).sum::<usize>();
    if left <= 6 {
        for grinding_bits in 12..=22 {
            if let Ok(whir) = (Parameters { grinding_bits, rounds }).whir(shape.variables()) {
                let (seconds, kib) = (seconds(shape, &whir), kib(shape, &whir));
                found.push(Candidate { grinding_bits, rounds: rounds.clone(), seconds, kib });
            }
        }
        return;
    }
    let (rates, folds) = match rounds[..] {
        [] => (1..=5, 6..=9),
        [(rate, fold)] => (rate..=(rate + fold - 2), 3..=5),
        [.., (rate, fold)] => ((rate + fold - 2)..=(rate + fold), 3..=5),
    };
    for (rate, fold) in rates.flat_map(|rate| folds.clone().map(move |fold| (rate, fold))) {
        if rounds.len() < 5 {
            rounds.push((rate, fold));
            extend(shape, rounds, found);
            rounds.pop();
        }
    }
}

/// Each commitment's queries, leaves and elements a leaf.
fn commitments(shape: Shape, whir: &Whir) -> Vec<(f64, usize, f64)> {
    let rounds = [whir.round_parameters(), &[whir.final_round_config()]].concat();
    let describe = |(index, round): (usize, &p3_whir::RoundConfig)| {
        let width = match index {
            0 => shape.cells().div_ceil(1 << (shape.variables() - round.folding_factor)),
            _ => 5 << round.folding_factor,
        };
        (round.num_queries as f64, round.log_folded_domain_size, width as f64)
    };
    rounds.iter().enumerate().map(describe).collect()
}

fn seconds(shape: Shape, whir: &Whir) -> f64 {
    let mut total = FIXED + PER_CELL * shape.cells() as f64;
    for (index, (_, log_leaves, width)) in commitments(shape, whir).into_iter().enumerate() {
        let symbol = if index == 0 { STRIPE_SYMBOL } else { LATER_SYMBOL };
        let leaf = ((width - 8.0) / 16.0).ceil() * WIDE_HASH + NARROW_HASH + width * symbol;
        total += leaf * (1u64 << log_leaves) as f64;
    }
    let grind = |times: usize, bits: usize| (times << bits) as f64 * NARROW_HASH;
    total += grind(whir.round_folding_factor(0), whir.starting_folding_pow_bits());
    for (index, round) in whir.round_parameters().iter().enumerate() {
        let coefficient = FOLD_PER_COEFFICIENT + QUERY_PER_COEFFICIENT * round.num_queries as f64;
        total += coefficient * (1u64 << round.num_variables) as f64;
        total += grind(1, round.pow_bits);
        total += grind(whir.round_folding_factor(index + 1), round.folding_pow_bits);
    }
    (total + grind(1, whir.terminal().pow_bits)) / 1e9
}

fn kib(shape: Shape, whir: &Whir) -> f64 {
    let layers = shape.bus_variables();
    let columns: usize = shape.instances().iter().map(|part| part.table.width()).sum();
    let zerocheck = (DEGREE + 1) * layers;
    let folding = 2 * shape.variables() + (1 << whir.final_sumcheck_rounds());
    let mut elements = (5 * (layers * (3 * layers + 5) / 2 + columns + zerocheck + folding)) as f64;
    for (queries, log_leaves, width) in commitments(shape, whir) {
        // A node is sent if its sibling has a query below it, and it has none.
        let siblings = (1..=log_leaves).map(|depth| {
            let (nodes, share) = ((1u64 << depth) as f64, 0.5f64.powi(depth as i32));
            nodes * ((1.0 - share).powf(queries) - (1.0 - 2.0 * share).powf(queries))
        });
        elements += queries * width + 8.0 * siblings.sum::<f64>();
    }
    elements * ELEMENT_BYTES / 1024.0
}
