//! Signing and multiplying on Shamir shares, with parties that lie or die.

use std::collections::HashSet;

use hq_scheme::Suite;
use hq_suites::koala::{F, P};
use hq_threshold::testing::{HEADER, Permuted, RoundKind, permute, soundness_bits};
use hq_threshold::{Fault, Protocol};
use p3_field::{Field, PrimeCharacteristicRing};

use crate::harness::{ALL, Lab, Log, THREE, add, alter, die, lie, names, record, says};

#[test]
fn a_permutation_on_shares_is_the_suites_and_takes_148_or_215_sboxes() {
    for suite in [Suite::Poseidon2, Suite::Lean] {
        let lab = Lab::new(Protocol::Mpc, 3, |mut plan| {
            plan.suite = suite;
            plan
        });
        for result in lab.each(THREE, |_, party, options| permute(party, &lab.cluster, options)) {
            let expected = [(148, 28), (215, 31)];
            let expected =
                expected.map(|(tuples, rounds)| Permuted { tuples, rounds, right: true });
            assert_eq!(result.unwrap(), expected);
        }
    }
}

#[test]
fn the_largest_batch_is_checked_to_139_bits() {
    assert_eq!(soundness_bits(32 * 47 * 7 * 148).floor(), 139.0);
    assert_eq!(soundness_bits(200 * 148 + 46 * 16).floor(), 144.0);
}

#[test]
fn on_demand_gives_the_prepared_signature_and_never_reuses_a_tuple() {
    let (lab, log) = (Lab::ready(Protocol::Mpc), Log::default());
    let prepared = lab.signs(ALL, 0, false).bytes;
    assert_eq!(lab.signs(&[1, 2, 3], 0, true).bytes, prepared);
    for _restart in 0..2 {
        let results = lab.sign(ALL, 0, |party, options, _| {
            (options.on_demand, options.tap) = (true, record(&log).filter(|_| party == 0));
        });
        let signed = results[0].as_ref().unwrap();
        assert_eq!(signed.bytes, prepared);
        assert_eq!((signed.traffic.rounds, signed.traffic.offline_rounds), (7 * 28 + 9, 7));
    }
    // Both runs mask the same secrets, so a tuple used again would show as the same message.
    let log = log.lock().unwrap();
    let layers = log.iter().filter(|(kind, to, _)| (*kind, *to) == (RoundKind::Layer, 1));
    let layers: HashSet<_> = layers.map(|(.., frame)| &frame[HEADER..]).collect();
    assert_eq!(layers.len(), 2 * 7 * 28);
}

#[test]
fn a_wrong_share_is_named_and_the_signature_goes_on() {
    let lab = Lab::ready(Protocol::Mpc);
    for (slot, up, kind) in
        [(0, ALL, RoundKind::Values), (1, THREE, RoundKind::Values), (2, THREE, RoundKind::Coin)]
    {
        let results = lab.sign(up, slot, |party, options, _| {
            options.tap = lie(kind, &[0, 2, 3]).filter(|_| party == 1);
        });
        for honest in [0, 2] {
            assert_eq!(results[honest].as_ref().unwrap().faults, [Fault::WrongShare { party: 1 }]);
        }
    }
}

#[test]
fn two_liars_among_seven_are_both_named() {
    let lab = Lab::new(Protocol::Mpc, 7, |mut plan| {
        plan.slots = 1;
        plan
    });
    let lab = lab.with_key();
    let results = lab.sign(&lab.everyone(), 0, |party, options, _| {
        options.tap = lie(RoundKind::Values, &[0]).filter(|_| party == 1 || party == 2);
    });
    let liars = [1, 2].map(|party| Fault::WrongShare { party });
    assert_eq!(results[0].as_ref().unwrap().faults, liars);
}

/// With 2t + 1 parties nothing but the check can see these, so each must stop before any layer.
#[test]
fn a_tampered_multiplication_is_caught_before_a_secret_meets_it() {
    let lab = Lab::ready(Protocol::Mpc);
    let cases = [
        (RoundKind::Squares, THREE, "check of the multiplications failed"),
        (RoundKind::Cubes, THREE, "check of the multiplications failed"),
        (RoundKind::Products, THREE, "check of the multiplications failed"),
        (RoundKind::Squares, &[1], "saw other values"),
        (RoundKind::Check, THREE, "do not fit together"),
    ];
    for (kind, victims, cause) in cases {
        let log = Log::default();
        let results = lab.sign(THREE, 0, |party, options, _| {
            options.on_demand = true;
            options.tap = if party == 2 { lie(kind, victims) } else { record(&log) };
        });
        results[..2].iter().for_each(|result| says(result, cause));
        let secret = |kind| matches!(kind, RoundKind::Coin | RoundKind::Layer | RoundKind::Values);
        assert!(!log.lock().unwrap().iter().any(|(kind, ..)| secret(*kind)));
    }
    lab.signs(THREE, 0, true);
}

#[test]
fn errors_that_cancel_across_two_columns_are_caught() {
    let lab = Lab::new(Protocol::Mpc, 3, |plan| plan);
    let cancel = |message: &mut [u8]| {
        add(message, 0, 1);
        add(message, 1, P - 1);
    };
    for kind in [RoundKind::Squares, RoundKind::Cubes] {
        let results = lab.each(THREE, |at, party, options| {
            options.tap = alter(kind, THREE, cancel).filter(|_| at == 2);
            permute(party, &lab.cluster, options)
        });
        results.iter().for_each(|result| says(result, "check of the multiplications failed"));
    }
}

/// Without a sharing of zero on top, the opened polynomial would lead with the square of r's
/// leading coefficient, and give r away.
#[test]
fn an_opened_square_hides_its_leading_coefficient() {
    for (parties, faults) in [(3, 1), (5, 2)] {
        let lab = Lab::new(Protocol::Mpc, parties, |plan| plan.tolerating(faults));
        let sent = lab.each(&lab.everyone(), |_, party, options| {
            let log = Log::default();
            options.tap = record(&log);
            permute(party, &lab.cluster, options)?;
            let log = log.lock().unwrap();
            let squares =
                log.iter().filter(|(kind, to, _)| (*kind, *to) == (RoundKind::Squares, 0));
            let words = squares.flat_map(|(.., frame)| frame[HEADER..].as_chunks().0);
            Ok(words.map(|word| F::new(u32::from_le_bytes(*word))).collect())
        });
        // The 2t-th difference of the shares is (2t)! times the leading coefficient.
        let mut rows: Vec<Vec<F>> = sent.into_iter().map(Result::unwrap).collect();
        while rows.len() > 1 {
            let less =
                |pair: &[Vec<F>]| pair[1].iter().zip(&pair[0]).map(|(&b, &a)| b - a).collect();
            rows = rows.windows(2).map(less).collect();
        }
        let squares = rows[0].iter().filter(|x| x.exp_u64((P / 2).into()).is_one()).count();
        // Half of 413, give or take eight standard deviations.
        assert!(rows[0].len() == 413 && (125..=288).contains(&squares), "{squares} are squares");
    }
}

#[test]
fn a_wrong_share_in_a_layer_stops_the_walk() {
    let lab = Lab::ready(Protocol::Mpc);
    let run = |up| {
        lab.sign(up, 0, |party, options, _| {
            options.on_demand = true;
            options.tap = lie(RoundKind::Layer, &[0, 2, 3]).filter(|_| party == 1);
        })
    };
    names(&run(ALL)[0], &Fault::WrongShare { party: 1 });
    says(&run(THREE)[0], "the shares of parties 1, 2 do not fit together");
}

#[test]
fn a_party_killed_in_mid_round_is_named_and_the_rest_can_sign() {
    let lab = Lab::ready(Protocol::Mpc);
    let results = lab.sign(ALL, 0, |party, options, _| {
        (options.on_demand, options.tap) = (true, die(RoundKind::Layer, 40).filter(|_| party == 3));
    });
    results[..3].iter().for_each(|result| names(result, &Fault::Left { party: 3 }));
    lab.signs(THREE, 0, true);

    let results = lab.sign(ALL, 1, |party, options, _| {
        options.tap = die(RoundKind::Values, 1).filter(|_| party == 3);
    });
    assert_eq!(results[1].as_ref().unwrap().faults, [Fault::Left { party: 3 }]);
}
