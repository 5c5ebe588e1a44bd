//! Making a key without a dealer, and preparing its slots.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use hq_keys::Progress;
use hq_scheme::Suite;
use hq_threshold::testing::{RoundKind, Tap};
use hq_threshold::{Fault, Protocol};

use crate::harness::{ALL, Lab, THREE, alter, die, lie, message, names, patient, says};

/// Slots 30 to 33, which lie in two batches.
fn two_batches(suite: Suite) -> Lab {
    Lab::new(Protocol::Mpc, 4, |mut plan| {
        (plan.suite, plan.first_slot) = (suite, 30);
        plan
    })
}

#[test]
fn key_generation_resumes_after_a_crash() {
    let lab = two_batches(Suite::Lean);
    let results = lab.each(ALL, |at, party, options| {
        options.tap = die(RoundKind::Layer, 200).filter(|_| at == 3);
        party.generate(&lab.cluster, 0, options)
    });
    names(&results[1], &Fault::Left { party: 3 });
    says(&lab.node(0).sign(30, &message(1), &patient()), "no finished key");

    // A quorum finishes without party 3, and has to run again for it.
    let reports = Arc::new(Mutex::new(Vec::new()));
    let results = lab.each(ALL, |at, party, options| {
        let reports = reports.clone();
        options.progress =
            Progress::new(move |done, all| reports.lock().unwrap().push((done, all)));
        options.tap = die(RoundKind::Confirm, 2).filter(|_| at == 3);
        party.generate(&lab.cluster, 0, options)
    });
    assert_eq!(*reports.lock().unwrap(), [(4, 4); 4], "the first batch is not walked again");
    assert_eq!(results[1].as_ref().unwrap().unconfirmed, [Fault::Left { party: 3 }]);

    let lab = lab.with_key();
    lab.signs(ALL, 30, false);
    let lab = lab.with_key();
    assert_eq!(lab.node(0).folder().status().unwrap().last_used_slot, Some(30));
    lab.signs(ALL, 33, false);
}

/// Withholds the last of the two `Confirm` rounds from party 0.
fn withhold_confirmation() -> Option<Tap> {
    let seen = AtomicUsize::new(0);
    Some(Arc::new(move |kind, to, _| {
        (kind, to) != (RoundKind::Confirm, 0) || seen.fetch_add(1, Relaxed) == 0
    }))
}

#[test]
fn a_withheld_confirmation_strands_no_key() {
    let run = |withholding: &[usize]| {
        let lab = Lab::new(Protocol::Mpc, 4, |plan| plan);
        let results = lab.each(ALL, |at, party, options| {
            options.tap = withhold_confirmation().filter(|_| withholding.contains(&at));
            party.generate(&lab.cluster, 4, options)
        });
        (lab, results)
    };
    let (lab, results) = run(&[3]);
    assert_eq!(results[0].as_ref().unwrap().unconfirmed, [Fault::Left { party: 3 }]);
    lab.signs(THREE, 0, false);

    // Party 0 misses its quorum, and then party 3 is of no more help.
    let (lab, results) = run(&[2, 3]);
    names(&results[0], &Fault::Left { party: 2 });
    fs::remove_dir_all(lab.path("3/key")).unwrap();
    let again = |up| lab.each(up, |_, party, options| party.generate(&lab.cluster, 0, options));
    says(&again(ALL)[0], "keep its folder");
    says(&again(&[3])[0], "not whole yet");
    assert!(again(THREE).iter().all(Result::is_ok));
    lab.signs(THREE, 0, false);
}

#[test]
fn a_lost_key_is_not_made_again_with_an_empty_journal() {
    let lab = Lab::ready(Protocol::Mpc);
    fs::remove_dir_all(lab.path("3/key")).unwrap();
    let results = lab.each(ALL, |_, party, options| party.generate(&lab.cluster, 0, options));
    says(&results[0], "another party has lost its part");
    assert!(results[3].is_err() && !lab.path("3/key").exists());
}

#[test]
fn a_party_that_hands_out_different_keys_is_caught() {
    let lab = two_batches(Suite::Poseidon2);
    let results = lab.each(ALL, |at, party, options| {
        options.tap = lie(RoundKind::Keys, &[0]).filter(|_| at == 3);
        party.generate(&lab.cluster, 0, options)
    });
    says(&results[0], "saw other values");
    assert!(results.iter().all(Result::is_err) && !lab.path("0/unfinished/keys.bin").exists());
}

#[test]
fn a_party_that_names_different_batches_is_named() {
    let lab = two_batches(Suite::Poseidon2);
    let results = lab.each(ALL, |at, party, options| {
        options.tap = alter(RoundKind::Join, &[0], |join| join[32] ^= 1).filter(|_| at == 3);
        party.generate(&lab.cluster, 0, options)
    });
    names(&results[1], &Fault::Equivocation { party: 3, witness: 0 });
}

#[test]
fn shares_prepared_in_different_runs_fit_together() {
    let lab = two_batches(Suite::Poseidon2);
    lab.each(ALL, |_, party, options| party.generate(&lab.cluster, 0, options));
    let prepare = |up| {
        let results = lab.each(up, |_, party, options| party.prepare(31..=32, options));
        results.into_iter().for_each(Result::unwrap);
    };
    prepare(THREE);
    let results = lab.sign(ALL, 30, |_, _, _| ());
    assert!(results.iter().all(|result| result.as_ref().unwrap().traffic.rounds == 3));

    prepare(&[1, 2, 3]);
    let prepared = || lab.node(3).folder().status().unwrap().prepared;
    assert_eq!(prepared(), [(30, 33)]);
    assert_eq!(lab.signs(ALL, 32, false).traffic.rounds, 3);
    assert_eq!(prepared(), [(30, 33)], "slot 31 is still free");
    lab.signs(ALL, 31, false);
    lab.signs(ALL, 33, false);
    assert_eq!(prepared(), [(32, 33)]);
    says(&lab.node(0).prepare(33..=34, &patient()), "among the key's, 30-33");
}

#[test]
fn the_last_slot_of_all_signs() {
    for &protocol in Protocol::ALL {
        let lab = Lab::new(protocol, 3, |mut plan| {
            (plan.first_slot, plan.slots) = (u32::MAX.into(), 1);
            plan
        });
        lab.with_key().with_helper().signs(THREE, u32::MAX, false);
    }
}
