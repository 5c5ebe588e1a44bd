//! The cluster file's rules, and the stored formats.

use std::fs;

use hq_committee::parse_signatures;
use hq_scheme::Suite;
use hq_testkit::fixture;
use hq_threshold::{Cluster, Plan, Protocol};

use crate::harness::{Lab, THREE, message, patient, says};

#[test]
fn version_1_still_signs_the_same_bytes() {
    for protocol in Protocol::ALL {
        let lab = Lab::copy_of(&fixture("threshold/v1").join(protocol.name())).with_helper();
        let line = parse_signatures(&fs::read(lab.path("signatures.jsonl")).unwrap()).remove(0);
        let stored = line.value.unwrap().signature;
        says(&lab.node(0).sign(5, &message(2), &patient()), "slot 5 is already used");
        let signed = lab.signs(THREE, 5, false);
        assert_eq!((signed.bytes, signed.traffic.rounds), (stored.clone(), 3));
        if *protocol == Protocol::Mpc {
            assert_eq!(lab.signs(THREE, 5, true).bytes, stored);
        }
    }
}

#[test]
fn a_plan_that_could_open_two_codewords_is_refused() {
    let lab = Lab::new(Protocol::Mpc, 4, |plan| plan);
    assert_eq!((lab.cluster.plan().faults, lab.cluster.plan().quorum), (1, 3));
    let refuses = |change: fn(&mut Plan), cause| {
        let mut plan = lab.cluster.plan().clone();
        change(&mut plan);
        says(&Cluster::new(plan), cause);
    };
    refuses(|plan| plan.quorum = 2, "2q > n + t");
    refuses(|plan| plan.quorum = u64::MAX, "2q > n + t");
    refuses(|plan| (plan.faults, plan.quorum) = (2, 4), "n ≥ 2t + 1");
    refuses(|plan| plan.faults = 0, "t ≥ 1");
    refuses(|plan| plan.suite = Suite::Goldilocks, "not goldilocks");
    refuses(|plan| plan.suite = Suite::Keccak, "not keccak");
    refuses(|plan| plan.parties[1].identity = plan.parties[0].identity, "stands twice");
    refuses(|plan| plan.parties[1].address = "host".into(), "not HOST:PORT");
    refuses(|plan| plan.first_slot = u32::MAX.into(), "below 2^32");
    refuses(|plan| plan.slots = 0, "1 to 268435456 slots");
    refuses(|plan| plan.protocol = Protocol::Dealer, "needs a dealer and a helper");
    let saved = format!("\u{feff}{}", lab.cluster.to_json().replace('\n', "\r\n"));
    let saved = saved.replace("\"slots\": 4", "\"slots\": \"4\"");
    assert_eq!(Cluster::from_json(saved.as_bytes()).unwrap().id(), lab.cluster.id());
}

#[test]
fn changed_files_stop_a_party_before_it_speaks() {
    let lab = Lab::ready(Protocol::Mpc);
    let stops = |name: &str, change: &dyn Fn(Vec<u8>) -> Vec<u8>, cause| {
        let path = lab.path("0/key").join(name);
        let good = fs::read(&path).unwrap();
        fs::write(&path, change(good.clone())).unwrap();
        says(&lab.node(0).sign(0, &message(1), &patient()), cause);
        fs::write(&path, good).unwrap();
    };
    for name in ["keys.bin", "tree.bin", "leaves/0.bin", "prepared/0.bin"] {
        stops(name, &|good| good[..good.len() - 1].to_vec(), "does not decrypt");
        stops(name, &|_| fs::read(lab.path("1/key").join(name)).unwrap(), "does not decrypt");
    }
    let quorum = |good| String::from_utf8(good).unwrap().replace("\"quorum\": 3", "\"quorum\": 4");
    stops("cluster.json", &|good| quorum(good).into(), "does not decrypt");

    let journal = lab.path("0/key/journal.sqlite");
    let old = fs::read(&journal).unwrap();
    lab.signs(THREE, 1, false);
    fs::write(&journal, old).unwrap();
    says(&lab.node(0).sign(1, &message(2), &patient()), "`hq-signer threshold recover`");
    says(&lab.node(0).recover(Some(0)), "slot 1 was used");
    lab.node(0).recover(Some(1)).unwrap();
    says(&lab.node(0).sign(1, &message(2), &patient()), "not above slot 1");
    lab.signs(THREE, 2, false);
}
