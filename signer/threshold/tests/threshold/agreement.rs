//! One codeword a slot, in both protocols.

use std::sync::Arc;

use hq_threshold::testing::{HEADER, RoundKind, Tap};
use hq_threshold::{Error, Fault, Protocol};

use crate::harness::{ALL, Lab, Log, THREE, alter, lie, message, names, patient, record, says};

fn only_commitments(log: &Log) -> bool {
    let log = log.lock().unwrap();
    !log.is_empty() && log.iter().all(|(kind, ..)| *kind == RoundKind::Commit)
}

#[test]
fn a_coordinator_that_splits_the_parties_gets_no_share() {
    for &protocol in Protocol::ALL {
        let (lab, log) = (Lab::ready(protocol), Log::default());
        let results = lab.sign(ALL, 0, |party, options, asked| {
            (options.tap, *asked) = (record(&log), message(party as u8 / 2));
        });
        for (party, result) in results.iter().enumerate() {
            assert!(matches!(result, Err(Error::NoQuorum { have: 2, need: 3, .. })), "{result:?}");
            let other = party ^ 2;
            names(result, &Fault::OtherMessage { party: other, message: message(other as u8 / 2) });
        }
        assert!(only_commitments(&log));

        // Asked again, no party changes sides, and none says anything.
        let (mut options, log) = (patient(), Log::default());
        options.tap = record(&log);
        says(&lab.node(2).sign(0, &message(0), &options), "slot 0 is already used");
        assert!(log.lock().unwrap().is_empty());
    }
}

#[test]
fn a_party_that_commits_to_both_messages_opens_only_one() {
    for &protocol in Protocol::ALL {
        let (lab, log) = (Lab::ready(protocol), Log::default());
        let results = lab.sign(ALL, 1, |party, options, asked| match party {
            2 => (options.tap, *asked) = (record(&log), message(2)),
            3 => {
                options.tap = Some(Arc::new(|kind, to, frame| {
                    if (kind, to) == (RoundKind::Commit, 2) {
                        frame[HEADER + 32..][..32].fill(2);
                    }
                    true
                }));
            }
            _ => {}
        });
        assert!(matches!(results[2], Err(Error::NoQuorum { have: 2, .. })), "{:?}", results[2]);
        assert!(only_commitments(&log));
        let faults = &results[0].as_ref().unwrap().faults;
        assert!(faults.contains(&Fault::OtherMessage { party: 2, message: message(2) }));
    }
}

#[test]
fn every_quorum_opens_the_same_codeword() {
    for &protocol in Protocol::ALL {
        let lab = Lab::ready(protocol);
        let first = lab.signs(ALL, 2, false);
        assert_eq!(first.traffic.rounds, 3);
        for up in [THREE, &[1, 2, 3], &[0, 2, 3]] {
            assert_eq!(lab.signs(up, 2, false).bytes, first.bytes);
        }
        assert_ne!(lab.signs(THREE, 1, false).bytes, first.bytes, "a skipped slot stays free");
        says(&lab.node(0).sign(4, &message(1), &patient()), "outside the key's range");
    }
}

#[test]
fn parties_sign_together_however_many_are_prepared() {
    let lab = Lab::ready(Protocol::Mpc);
    let expected = lab.signs(ALL, 0, false).bytes;
    for (up, prepared, rounds) in [(THREE, 2, 3), (ALL, 2, 3), (THREE, 1, 205), (ALL, 1, 205)] {
        let results = lab.sign(up, 0, |party, options, _| options.on_demand = party >= prepared);
        let listeners = up[prepared..].iter().filter(|_| rounds == 3);
        let faults: Vec<_> = listeners.map(|&party| Fault::Unprepared { party }).collect();
        for signed in results.into_iter().map(Result::unwrap) {
            assert_eq!((signed.traffic.rounds, &signed.faults), (rounds, &faults));
            assert_eq!(signed.bytes, expected);
        }
    }
    // A party without shares has none that it can trust, and still finds the right ones.
    let results = lab.sign(ALL, 0, |party, options, _| {
        options.on_demand = party == 3;
        options.tap = lie(RoundKind::Values, &[3]).filter(|_| party == 0);
    });
    let faults = [Fault::Unprepared { party: 3 }, Fault::WrongShare { party: 0 }];
    assert_eq!(results[3].as_ref().unwrap().faults, faults);
}

#[test]
fn a_party_that_hands_out_different_nonces_is_in_every_fault() {
    let lab = Lab::ready(Protocol::Mpc);
    let results = lab.sign(ALL, 0, |party, options, _| {
        options.on_demand = true;
        options.tap =
            alter(RoundKind::Commit, &[0], |commit| commit[64] ^= 1).filter(|_| party == 3);
    });
    let faults = |party: usize| results[party].as_ref().unwrap_err().faults();
    assert_eq!(faults(0), [Fault::Malformed { party: 3 }]);
    for honest in [1, 2] {
        assert_eq!(faults(honest), [Fault::Equivocation { party: 3, witness: 0 }]);
    }
}

#[test]
fn a_party_that_says_it_is_prepared_and_gives_no_share_is_named() {
    let withhold: Tap = Arc::new(|kind, _, frame| {
        frame.truncate(if kind == RoundKind::Values { HEADER } else { frame.len() });
        true
    });
    let results = Lab::ready(Protocol::Mpc).sign(&[0, 1, 3], 0, |party, options, _| {
        (options.on_demand, options.tap) = (party == 1, (party == 3).then(|| withhold.clone()));
    });
    let faults = results[0].as_ref().unwrap_err().faults();
    assert!(faults.contains(&Fault::Malformed { party: 3 }), "{faults:?}");
    assert!(faults.contains(&Fault::Unprepared { party: 1 }), "{faults:?}");
}

#[test]
fn a_message_of_an_earlier_walk_counts_for_nothing() {
    let (lab, log) = (Lab::ready(Protocol::Mpc), Log::default());
    let walk = |tap: Option<Tap>| {
        lab.sign(ALL, 0, |party, options, _| {
            (options.on_demand, options.tap) = (true, tap.clone().filter(|_| party == 3));
        })
    };
    assert!(walk(record(&log)).iter().all(Result::is_ok));
    // The old frame, or the old message under the new header.
    let cases = [
        (RoundKind::Roster, 0, Fault::OutOfStep { party: 3 }),
        (RoundKind::Squares, 0, Fault::OutOfStep { party: 3 }),
        (RoundKind::Layer, 0, Fault::OutOfStep { party: 3 }),
        (RoundKind::Layer, HEADER, Fault::WrongShare { party: 3 }),
    ];
    for (kind, from, fault) in cases {
        let log = log.clone();
        let results = walk(Some(Arc::new(move |now, _, frame| {
            // With its old commitment too, so that only the others' nonces are new.
            if now == kind || now == RoundKind::Commit {
                let log = log.lock().unwrap();
                let old = &log.iter().find(|seen| seen.0 == now).unwrap().2;
                frame.splice(from.., old[from..].iter().copied());
            }
            true
        })));
        results[..3].iter().for_each(|result| names(result, &fault));
    }
}

#[test]
fn a_replayed_message_counts_for_nothing() {
    for &protocol in Protocol::ALL {
        let (lab, log) = (Lab::ready(protocol), Log::default());
        lab.sign(ALL, 0, |party, options, _| options.tap = record(&log).filter(|_| party == 2));
        let replay = |kind: RoundKind, source: RoundKind| {
            let old = log.lock().unwrap().iter().find(|seen| seen.0 == source).unwrap().2.clone();
            Arc::new(move |now: RoundKind, to: usize, frame: &mut Vec<u8>| {
                if now == kind && to != 2 {
                    frame.clone_from(&old);
                }
                true
            })
        };
        // The same message at another slot, and the same slot in another round.
        for (slot, kind, source) in
            [(0, RoundKind::Values, RoundKind::Coin), (1, RoundKind::Commit, RoundKind::Commit)]
        {
            let results = lab.sign(THREE, slot, |party, options, _| {
                options.tap = (party == 2).then(|| replay(kind, source) as _);
            });
            let fault = Fault::OutOfStep { party: 2 };
            match &results[0] {
                // Two honest Shamir shares open a value.
                Ok(signed) if slot == 0 => assert_eq!(signed.faults, [fault]),
                result => names(result, &fault),
            }
        }
    }
}
