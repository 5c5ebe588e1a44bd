//! Every tuning and size has its bits, by formulas that agree with Plonky3's.

use hq_layered::whir::{
    CHALLENGES, MIN_LOG_STRIPE, ProximityBound, Round, Tuning, VARIABLES, Whir,
};
use hq_multilinear::whir::Challenges;
use hq_suites::koala::P;
use p3_security::SecurityAssumption::{self, JohnsonBound};
use p3_security::proximity::alpha_ldr_m;

fn every_scheme() -> impl Iterator<Item = Whir> {
    VARIABLES.flat_map(|variables| Tuning::ALL.map(|tuning| Whir::new(tuning, 1 << variables)))
}

fn bits(whir: &Whir, bound: ProximityBound) -> f64 {
    -whir.errors(bound).iter().map(|(_, error)| error).sum::<f64>().log2()
}

#[test]
fn every_scheme_has_its_bits() {
    for whir in every_scheme() {
        assert!(bits(&whir, ProximityBound::Current) >= 120.35, "{whir:?}");
        assert!(bits(&whir, ProximityBound::Older) >= 112.0, "{whir:?}");
    }
}

#[test]
fn every_round_meets_the_conditions_of_the_theorems_and_of_the_channel() {
    for round in every_scheme().flat_map(|whir| whir.rounds().to_vec()) {
        assert!(round.johnson >= 3 && round.log_inv_rate >= 1, "{round:?}");
        assert!(round.depth().max(round.fold_work).max(round.query_work) <= 24, "{round:?}");
        assert!(round.log_stripe() >= MIN_LOG_STRIPE, "{round:?}");
    }
}

#[test]
fn each_term_is_plonky3s() {
    // Plonky3 takes the field's size in whole bits.
    const FIELD: usize = 155;
    let bits = |error: f64| -error.log2() + FIELD as f64 - 5.0 * f64::from(P).log2();
    let same = |ours: f64, theirs: f64| assert!((ours - theirs).abs() < 1e-3, "{ours}, {theirs}");
    for ground in every_scheme().flat_map(|whir| whir.rounds().to_vec()) {
        let round = Round { fold_work: 0, query_work: 0, ..ground };
        let Round { variables, fold, log_inv_rate: rate, johnson: m, queries, .. } = round;
        let eta = -(rate as f64) / 2.0 - (2.0 * m as f64).log2();

        same(-round.query_error(CHALLENGES).log2(), -alpha_ldr_m(rate, m).log2() * queries as f64);
        // Its factor for a curve through so many words is our count of stripes.
        let stripe = round.log_stripe();
        let folds = SecurityAssumption::prox_gaps_error_jb_at_m(stripe, rate, FIELD, 1 << fold, m);
        same(bits(round.fold_error(CHALLENGES, ProximityBound::Current)), folds);
        let sample = JohnsonBound.ood_error_at_log_eta(variables, rate, FIELD, 1, eta);
        same(bits(round.sample_error(CHALLENGES)), sample);
        let sumcheck = JohnsonBound.fold_sumcheck_error_at_log_eta(FIELD, variables, rate, eta);
        same(bits(round.sumcheck_error(CHALLENGES) / fold as f64), sumcheck);
        let batching = JohnsonBound
            .queries_combination_error_at_log_eta(FIELD, variables, rate, 1, queries, eta);
        same(bits(round.batching_error(CHALLENGES, queries + 1)), batching);

        let gain = |term: fn(&Round, Challenges) -> f64, work: usize| {
            let gain = (term(&round, CHALLENGES) / term(&ground, CHALLENGES)).log2();
            assert!(gain <= work as f64 && gain > work as f64 - 0.02, "{ground:?}");
        };
        gain(Round::query_error, ground.query_work);
        gain(|round, from| round.fold_error(from, ProximityBound::Current), ground.fold_work);
        gain(Round::sample_error, ground.fold_work);
        gain(Round::sumcheck_error, ground.fold_work);
    }
}
