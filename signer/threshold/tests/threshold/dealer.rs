//! The dealer's protocol, with a helper or a party that cheats.

use std::fs;
use std::time::Duration;

use hq_scheme::Suite;
use hq_threshold::testing::RoundKind;
use hq_threshold::{Fault, Protocol};

use crate::harness::{ALL, Lab, Log, THREE, die, lie, patient, record, says};

const FILE_HEADER: usize = 37;

#[test]
fn a_helper_that_combines_quorums_learns_nothing() {
    // Each of three parties is in two of the three quorums, so pads that ignored the quorum would
    // cancel, and the three records would XOR to the secrets.
    let lab = Lab::new(Protocol::Dealer, 3, |plan| plan.requiring(2)).with_key().with_helper();
    let signature = lab.signs(THREE, 0, false).bytes;
    let file = fs::read(lab.path("store/shares.bin")).unwrap();
    assert_eq!(file.len() as u64, lab.cluster.helper_bytes());
    let records: Vec<_> = file[FILE_HEADER..].chunks((file.len() - FILE_HEADER) / 12).collect();
    let secrets: Vec<_> = signature[40..].chunks(32).collect();
    // Every XOR of the records of slots 0 and 1.
    for chosen in 1..1 << 6 {
        let mut sum = vec![0; records[0].len()];
        for at in (0..6).filter(|at| chosen >> at & 1 == 1) {
            sum.iter_mut().zip(records[at]).for_each(|(sum, byte)| *sum ^= byte);
        }
        let padded = &sum[..sum.len() - 3 * 32];
        assert!(padded.chunks(32).all(|value| !secrets.contains(&value) && value != [0; 32]));
    }
}

#[test]
fn all_of_all_sign_in_the_lean_suite() {
    let lab = Lab::new(Protocol::Dealer, 4, |mut plan| {
        plan.suite = Suite::Lean;
        plan.requiring(4)
    });
    assert_eq!(lab.cluster.plan().faults, 3);
    let lab = lab.with_key().with_helper();
    lab.signs(ALL, 0, false);
    says(&lab.sign(THREE, 1, |_, _, _| ())[0], "takes 4 parties");
}

#[test]
fn a_wrong_pad_spoils_only_its_quorum() {
    let lab = Lab::ready(Protocol::Dealer);
    for (slot, kind) in [(0, RoundKind::Coin), (1, RoundKind::Values)] {
        let run = |up| {
            lab.sign(up, slot, |party, options, _| {
                options.tap = lie(kind, &[0]).filter(|_| party == 1)
            })
        };
        let faults = run(ALL).remove(0).unwrap().faults;
        assert!(
            matches!(faults[..], [Fault::WrongQuorum { quorum }] if quorum.contains(1)),
            "{faults:?}"
        );
        says(&run(THREE)[0], "the quorum of parties 0, 1, 2 gave wrong values");
    }
}

#[test]
fn a_helper_cannot_choose_the_coin() {
    let lab = Lab::new(Protocol::Dealer, 4, |plan| plan).with_key();
    let mut file = fs::read(lab.path("store/shares.bin")).unwrap();
    file[FILE_HEADER] ^= 1;
    fs::write(lab.path("store/shares.bin"), file).unwrap();
    let (lab, log) = (lab.with_helper(), Log::default());
    for result in lab.sign(THREE, 0, |_, options, _| options.tap = record(&log)) {
        says(&result, "one of them, or the helper, lies");
    }
    assert!(log.lock().unwrap().iter().all(|(kind, ..)| *kind != RoundKind::Values));
}

#[test]
fn a_party_killed_in_mid_round_leaves_a_quorum() {
    let results = Lab::ready(Protocol::Dealer).sign(ALL, 0, |party, options, _| {
        options.tap = die(RoundKind::Values, 1).filter(|_| party == 3);
    });
    assert_eq!(results[1].as_ref().unwrap().faults, [Fault::Left { party: 3 }]);
}

#[test]
fn a_helper_that_is_down_is_named() {
    let lab = Lab::new(Protocol::Dealer, 4, |plan| plan).with_key();
    let results = lab.sign(THREE, 0, |_, options, _| options.timeout = Duration::from_secs(5));
    says(&results[0], "the helper gave no shares");
}

#[test]
fn an_absurd_store_is_refused() {
    let lab = Lab::new(Protocol::Dealer, 10, |mut plan| {
        plan.slots = 1 << 20;
        plan
    });
    let dealt = lab.node("dealer").deal(&lab.cluster, lab.path("store"), &patient());
    says(&dealt, "over 1541 GiB, and the limit is 64 GiB");
    assert!(!lab.path("store").exists());
}
