//! Strangers, silence, and bytes that are no message.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use hq_threshold::testing::{HEADER, RoundKind, Tap, chatter, dial};
use hq_threshold::{Error, Fault, Protocol};

use crate::harness::{ALL, Lab, THREE, message, names, patient, says};

#[test]
fn both_ends_are_pinned_and_the_key_exchange_is_hybrid() {
    let lab = Lab::ready(Protocol::Dealer);
    let helper = lab.cluster.plan().helper.clone().unwrap();
    assert_eq!(dial(&lab.node(0), &lab.cluster, &helper).unwrap(), "X25519MLKEM768");

    let stranger = dial(&lab.node("dealer"), &lab.cluster, &helper).unwrap_err();
    assert!(
        stranger.to_string().contains("UnknownCA") || stranger.raw_os_error().is_some(),
        "{stranger}"
    );
    let mut impostor = helper;
    impostor.identity = lab.cluster.plan().parties[1].identity;
    let refused = dial(&lab.node(0), &lab.cluster, &impostor).unwrap_err();
    assert_eq!(refused.to_string(), "it does not have the pinned identity");
}

#[test]
fn parties_that_are_down_or_mute_are_named_at_the_deadline() {
    let lab = Lab::ready(Protocol::Mpc);
    // Party 3's port accepts connections, and never says a word.
    let _mute = TcpListener::bind(&lab.cluster.plan().parties[3].address).unwrap();
    let mut options = patient();
    (options.timeout, options.grace) = (Duration::from_millis(300), Duration::ZERO);
    let error = lab.node(0).sign(0, &message(1), &options).err().unwrap();
    let silent = |fault: &Fault| matches!(fault, Fault::Silent { .. });
    assert!(matches!(error, Error::NoQuorum { have: 1, .. }), "{error}");
    assert!(error.faults().len() == 3 && error.faults().iter().all(silent), "{error}");

    for (slot, on_demand) in [(1, false), (2, true)] {
        let results = lab.sign(THREE, slot, |_, options, _| {
            (options.without, options.grace) = (vec![], Duration::from_secs(2));
            options.on_demand = on_demand;
        });
        let faults = &results[0].as_ref().unwrap().faults;
        assert!(matches!(faults[..], [Fault::Silent { party: 3, .. }]), "{faults:?}");
    }
    says(&lab.node(3).sign(0, &message(1), &options), "cannot listen on");
}

#[test]
fn a_party_that_stalls_in_the_walk_is_named_at_the_deadline() {
    let lab = Lab::ready(Protocol::Mpc);
    let results = lab.sign(THREE, 0, |party, options, _| {
        options.on_demand = true;
        match party {
            0 => options.timeout = Duration::from_secs(5),
            2 => options.tap = Some(Arc::new(|kind, to, _| to != 0 || kind == RoundKind::Commit)),
            _ => {}
        }
    });
    names(&results[0], &Fault::Silent { party: 2, detail: "it is connected".into() });
}

#[test]
fn a_party_that_answers_and_never_reads_is_named() {
    let lab = Lab::new(Protocol::Dealer, 2, |plan| plan);
    let (turn, turns) = mpsc::channel();
    let (turn, turns) = (Mutex::new(Some(turn)), Arc::new(Mutex::new(turns)));
    let results = lab.each(&[0, 1], |at, party, options| {
        // Party 1 answers each time that party 0 has spoken, until party 0 is gone.
        let turn = (at == 0).then(|| turn.lock().unwrap().take()).flatten();
        let turns = turns.clone();
        options.tap = Some(Arc::new(move |_, to, _| match &turn {
            _ if to == at => true,
            Some(turn) => turn.send(()).is_ok(),
            None => turns.lock().unwrap().recv().is_ok(),
        }));
        let size = if at == 0 { 1 << 20 } else { 1 };
        chatter(party, &lab.cluster, (100, size, at == 0), options)
    });
    names(&results[0], &Fault::NotReading { party: 1 });
}

#[test]
fn an_address_may_be_a_name() {
    let lab = Lab::new(Protocol::Mpc, 3, |mut plan| {
        plan.parties[0].address = plan.parties[0].address.replace("127.0.0.1", "localhost");
        plan
    });
    lab.with_key().signs(THREE, 0, false);
}

#[test]
fn a_latecomer_still_gets_the_signature_and_a_stranger_nothing() {
    let lab = Lab::ready(Protocol::Mpc);
    let results = lab.sign(ALL, 0, |party, _, _| {
        if party == 3 {
            thread::sleep(Duration::from_millis(500));
            if let Ok(mut stranger) = TcpStream::connect(&lab.cluster.plan().parties[0].address) {
                stranger.write_all(b"GET / HTTP/1.1\r\n\r\n").unwrap();
                assert!(stranger.read(&mut [0; 64]).unwrap_or(0) <= 7, "at most an alert");
            }
        }
    });
    assert!(results.iter().all(|result| result.as_ref().unwrap().faults.is_empty()));
}

#[test]
fn garbage_in_any_step_is_an_error_and_never_a_panic() {
    use RoundKind::{Challenge, Check, Coin, Commit, Layer, Roster, Squares, Values};
    let lab = Lab::ready(Protocol::Mpc);
    let damages: [fn(&mut Vec<u8>); 4] = [
        |frame| frame.truncate(HEADER),
        |frame| frame.push(0),
        |frame| frame.truncate(3),
        |frame| frame[HEADER..].fill(0xff),
    ];
    let kinds = [Commit, Roster, Squares, Challenge, Check, Layer, Coin, Values];
    for (at, kind) in kinds.into_iter().enumerate() {
        for damage in [damages[at % 4], damages[(at + 3) % 4]] {
            let tap: Tap = Arc::new(move |now, to, frame| {
                if now == kind && to == 0 {
                    damage(frame);
                }
                true
            });
            let results = lab.sign(THREE, 0, |party, options, _| {
                (options.on_demand, options.tap) = (true, (party == 2).then(|| tap.clone()));
            });
            let faults = results[0].as_ref().map_or_else(Error::faults, |signed| &signed.faults);
            assert!(
                faults.iter().any(|f| f.to_string().starts_with("party 2")),
                "{kind:?} {faults:?}"
            );
        }
    }
    let results = lab.sign(THREE, 0, |party, options, _| {
        let flood: Tap = Arc::new(|_, to, frame| {
            frame.resize(if to == 0 { 9 << 20 } else { frame.len() }, 0);
            true
        });
        options.tap = (party == 2).then_some(flood);
    });
    names(&results[0], &Fault::Malformed { party: 2 });
}
