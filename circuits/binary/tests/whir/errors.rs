//! Every tuning and size has its bits, by formulas that agree with Plonky3's.

use hq_binary::field::{Ext, F};
use hq_binary::whir::{CHALLENGES, MIN_LOG_STRIPE, ProximityBound, Round, Tuning, VARIABLES, Whir};
use p3_binary_pcs::whir::BinaryWhirDomain;
use p3_field::Field;
use p3_security::SecurityAssumption::{self, JohnsonBound};
use p3_security::proximity::alpha_ldr_m;
use p3_whir::WhirDomain;

fn schemes() -> Vec<Whir> {
    let sizes = |tuning| VARIABLES.map(move |variables| Whir::new(tuning, 1 << variables));
    Tuning::ALL.into_iter().flat_map(sizes).collect()
}

#[test]
fn every_scheme_has_its_bits_by_either_theorem() {
    for whir in schemes() {
        for bound in [ProximityBound::Current, ProximityBound::Older] {
            let error: f64 = whir.errors(bound).into_iter().map(|term| term.1).sum();
            assert!(error.log2() <= -120.3, "{bound:?}, {whir:?}");
        }
    }
}

#[test]
fn every_round_meets_the_conditions_of_the_theorems() {
    let domain: BinaryWhirDomain = BinaryWhirDomain::default();
    assert!(WhirDomain::<F, Ext>::supports_security_assumption(&domain, JohnsonBound));
    for round in schemes().iter().flat_map(|whir| whir.rounds()) {
        assert!(round.johnson >= 3 && round.log_inv_rate >= 1, "{round:?}");
        assert!(round.log_stripe() >= MIN_LOG_STRIPE && round.depth() < 31, "{round:?}");
    }
}

#[test]
fn each_term_is_plonky3s() {
    let (from, field) = (CHALLENGES, Ext::bits());
    for round in schemes().iter().flat_map(|whir| whir.rounds()) {
        let &Round { variables: n, fold, log_inv_rate: rate, johnson: m, queries, .. } = round;
        let eta = -((2 * m) as f64).log2() - rate as f64 / 2.0;
        let folds =
            SecurityAssumption::prox_gaps_error_jb_at_m(n - fold, rate, field, 1 << fold, m);
        let batching =
            JohnsonBound.queries_combination_error_at_log_eta(field, n, rate, 1, queries, eta);
        let sumcheck = JohnsonBound.fold_sumcheck_error_at_log_eta(field, n, rate, eta);
        let sample = JohnsonBound.ood_error_at_log_eta(n, rate, field, 1, eta);
        let query = round.query_work as f64 - queries as f64 * alpha_ldr_m(rate, m).log2();
        for (error, bits) in [
            (round.query_error(from), query),
            (round.fold_error(from, ProximityBound::Current), folds),
            (round.sample_error(from), sample),
            (round.batching_error(from, queries + 1), batching),
            (round.sumcheck_error(from) / fold as f64, sumcheck),
        ] {
            assert!((error.log2() + bits).abs() < 1e-6, "{error}, {bits} bits, {round:?}");
        }
    }
}
