//! Searches WHIR's parameters, for the examples that print each proof system's table.
//!
//! Bytes and a merge's gates are priced in the prover's time. For each price, a dynamic program
//! shares the error among the rounds at the least cost, and the price rises until the proof fits.

mod cost;

use std::ops::RangeInclusive;

use self::cost::Prices;
pub use self::cost::{Aim, Cost};
use super::{Challenges, Plan, ProximityBound, Round};

/// The error of all terms together, and the parts in which it is shared.
const BITS: f64 = 120.35;
const SHARES: usize = 48;

const MAX_WORK: usize = 23;
const FIRST_FOLDS: RangeInclusive<usize> = 5..=8;
const LATER_FOLDS: RangeInclusive<usize> = 3..=5;
const MAX_FIRST_RATE: usize = 6;
const MAX_RATE: usize = 12;
/// It bounds a tree's memory, at 64 bytes a leaf.
const MAX_DEPTH: usize = 23;
const MAX_CLOSING: usize = 10;

/// For each number of shares, the cheapest rounds whose error is within them.
type Offers = [Option<(f64, Vec<Round>)>; SHARES + 1];

/// A proof system's limits and costs. It is a trait so that only the examples compile the search.
pub trait Search {
    const CHALLENGES: Challenges;
    /// The folds of the first round and of each later one keep so many bits by the older theorem.
    const OLDER_BITS: [f64; 2];
    const JOHNSON: &[usize];
    const MAX_FOLD_WORK: usize = MAX_WORK;
    const MIN_LOG_STRIPE: usize;

    /// Of a round, but for its grinding. Only the first round has `cells`.
    fn round(round: &Round, cells: Option<usize>) -> Cost;

    /// Of the polynomial that is sent whole.
    fn closing(variables: usize) -> Cost;

    /// The time of a proof of work of at least one bit.
    fn grind(bits: usize) -> f64;
}

/// Prints the source of a table, which has a list of `sizes` for each tuning.
pub fn print_table<S: Search, T: Copy + std::fmt::Debug>(
    tunings: &[T],
    sizes: RangeInclusive<usize>,
    aim: fn(T, usize) -> Aim,
) {
    println!(
        "//! Printed by `examples/tune.rs`. A line has the rounds for a number of variables, each as"
    );
    println!("//! `[fold, log_inv_rate, johnson, fold_work, queries, query_work]`.");
    for &tuning in tunings {
        let name = format!("{tuning:?}").to_uppercase();
        println!("\n#[rustfmt::skip]");
        println!("pub static {name}: [&[[usize; 6]]; {}] = [", sizes.clone().count());
        for variables in sizes.clone() {
            let aim = aim(tuning, variables);
            let plan = Plan::new(S::CHALLENGES, aim.cells, tune::<S>(&aim, variables));
            println!("    &{:?},", Vec::from_iter(plan.rounds().iter().map(Round::row)));
            let Cost { time, kib, merging } = total::<S>(aim.cells, plan.rounds());
            let [current, older] = [ProximityBound::Current, ProximityBound::Older]
                .map(|bound| -plan.errors(bound).iter().map(|term| term.1).sum::<f64>().log2());
            let (cells, time, merging) = (aim.cells, time / 1e6, merging / 1e6);
            eprintln!(
                "{tuning:?} {cells}: {time:.0} ms, {kib:.1} KiB, {merging:.0} ms of a merge, \
                 {current:.2} bits, {older:.1} by the older theorem"
            );
        }
        println!("];");
    }
}

/// The first rate moves size and time in long steps, so each one has a search of its own.
fn tune<S: Search>(aim: &Aim, variables: usize) -> Vec<Round> {
    let fair = Prices { kib: aim.worth / aim.budget, merging: aim.merging };
    let (mut prices, mut rates) = (fair, Vec::from_iter(1..=MAX_FIRST_RATE));
    let mut best = (f64::INFINITY, Vec::new());
    while !rates.is_empty() && prices.kib < 1e4 * fair.kib {
        let later = later_offers::<S>(variables, prices);
        rates.retain(|&rate| {
            let [.., Some((_, rounds))] =
                offers::<S>(variables, Some(aim.cells), rate..=rate, &later, prices)
            else {
                return false;
            };
            let cost = total::<S>(aim.cells, &rounds);
            if cost.kib <= aim.budget && cost.at(fair) < best.0 {
                best = (cost.at(fair), rounds);
            }
            cost.kib > aim.budget && cost.at(fair) < best.0
        });
        prices.kib *= 1.4;
    }
    assert!(best.0.is_finite(), "nothing fits the budget at {variables} variables");
    best.1
}

/// The offers for each number of variables that a first round may leave.
fn later_offers<S: Search>(variables: usize, prices: Prices) -> Vec<Offers> {
    let mut later = Vec::new();
    for left in 0..=variables - FIRST_FOLDS.start() {
        let mut offers = offers::<S>(left, None, 1..=MAX_RATE, &later, prices);
        if (S::MIN_LOG_STRIPE..=MAX_CLOSING).contains(&left) {
            offer(&mut offers, 0, S::closing(left).at(prices), Vec::new);
        }
        later.push(offers);
    }
    later
}

/// The offers that start with a round of so many variables. Only the first round has `cells`.
fn offers<S: Search>(
    variables: usize,
    cells: Option<usize>,
    rates: RangeInclusive<usize>,
    later: &[Offers],
    prices: Prices,
) -> Offers {
    let mut offers = [const { None }; SHARES + 1];
    let folds = if cells.is_some() { FIRST_FOLDS } else { LATER_FOLDS };
    for fold in folds.filter(|fold| fold + S::MIN_LOG_STRIPE <= variables) {
        let mut single = [const { None }; SHARES + 1];
        for log_inv_rate in rates.clone().filter(|rate| variables - fold + rate <= MAX_DEPTH) {
            for &johnson in S::JOHNSON {
                let bare = Round::from_rows(&[[fold, log_inv_rate, johnson, 0, 1, 0]], variables);
                offer_works::<S>(&mut single, bare[0], cells, prices);
            }
        }
        for (own, round) in single.iter().enumerate() {
            for (others, rest) in later[variables - fold].iter().enumerate() {
                if let (Some((first, round)), Some((then, rest))) = (round, rest) {
                    offer(&mut offers, own + others, first + then, || [&round[..], rest].concat());
                }
            }
        }
    }
    offers
}

/// Offers each way to make a round of one query and no work secure.
fn offer_works<S: Search>(offers: &mut Offers, bare: Round, cells: Option<usize>, prices: Prices) {
    let from = S::CHALLENGES;
    // A little is left for the closing polynomial's terms.
    let share = (-BITS).exp2() / (SHARES as f64 + 0.01);
    let older = (-S::OLDER_BITS[usize::from(cells.is_none())]).exp2();
    let works = (0..=S::MAX_FOLD_WORK).map(|fold_work| Round { fold_work, ..bare });
    let works = works.filter(|round| round.fold_error(from, ProximityBound::Older) <= older);
    let works = works.map(|round| (round.fold_work, other_errors(&round, from)));
    let works: Vec<_> = works.filter(|&(_, error)| error < 8.0 * share).take(4).collect();
    let fewest = |bits: f64| (bits / -bare.query_error(from).log2()) as usize;
    for queries in fewest(BITS - MAX_WORK as f64)..fewest(BITS) {
        let unground = Round { queries, ..bare };
        let price = S::round(&unground, cells).at(prices);
        let least = (unground.query_error(from).log2() + BITS).max(0.0) as usize;
        for query_work in least..=(least + 6).min(MAX_WORK) {
            let error = Round { query_work, ..unground }.query_error(from);
            for &(fold_work, others) in &works {
                let round = Round { fold_work, query_work, ..unground };
                let shares = ((error + others) / share).ceil() as usize;
                offer(offers, shares, price + grinding::<S>(&round), || vec![round]);
            }
        }
    }
}

/// All but the queries' error, with room for the claims of any round before.
fn other_errors(round: &Round, from: Challenges) -> f64 {
    round.fold_error(from, ProximityBound::Current)
        + round.sample_error(from)
        + round.sumcheck_error(from)
        + round.batching_error(from, 400)
}

fn offer(offers: &mut Offers, shares: usize, price: f64, rounds: impl Fn() -> Vec<Round>) {
    let dearer = |old: &&mut Option<(f64, _)>| old.as_ref().is_none_or(|old| old.0 > price);
    for old in offers.iter_mut().skip(shares).take_while(dearer) {
        *old = Some((price, rounds()));
    }
}

fn total<S: Search>(cells: usize, rounds: &[Round]) -> Cost {
    let mut total = S::closing(rounds[rounds.len() - 1].log_stripe());
    for (index, round) in rounds.iter().enumerate() {
        let Cost { time, kib, merging } = S::round(round, (index == 0).then_some(cells));
        total.time += time + grinding::<S>(round);
        total.kib += kib;
        total.merging += merging;
    }
    total
}

fn grinding<S: Search>(round: &Round) -> f64 {
    let grind = |bits| if bits == 0 { 0.0 } else { S::grind(bits) };
    grind(round.query_work) + (round.fold + 1) as f64 * grind(round.fold_work)
}
