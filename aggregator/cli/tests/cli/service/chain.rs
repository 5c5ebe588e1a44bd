//! Chain mode. The queue's own tests cover its timing; these cover the wiring.

use hq_service::now_ms;

use super::harness::{Server, eventually, unix_time};
use crate::sandbox::{Sandbox, message, signed};

/// The genesis time at which, with slots of 1,000 s, slot 8 is this far along.
fn slot_eight(seconds: i64) -> String {
    format!("--slot-ms 1000000 --genesis-time {}", unix_time() - 8000 - seconds)
}

#[test]
fn votes_too_far_ahead_or_behind_are_refused() {
    let sandbox = Sandbox::with_committee(&signed(1, 0, message(1)).0);
    let server = Server::start(&sandbox, &format!("{} --late-slots 2", slot_eight(100)));
    let votes = [5, 6, 8, 9].map(|slot| signed(1, slot, message(1)).1.remove(0));
    let receipt = server.submit(&votes);
    assert_eq!(receipt["accepted"], 2);
    assert_eq!(receipt["rejected"][0]["reason"], "slot 5 is too far behind: the current slot is 8");
    assert_eq!(receipt["rejected"][1]["reason"], "slot 9 is too far ahead: the current slot is 8");

    server.proof(6, message(1));
    assert_eq!(server.slot(8)["messages"][0]["state"], "queued");
    eventually(|| server.metric("hq_deadlines_total{outcome=\"missed\"}") == 1.0);
}

#[test]
fn a_slot_is_proved_at_its_interval_with_the_best_supported_message_first() {
    let (committee, minority) = signed(6, 8, message(1));
    let majority = signed(6, 8, message(2)).1;
    let sandbox = Sandbox::with_committee(&committee);
    let server = Server::start(&sandbox, &slot_eight(397));
    server.submit(&[&minority[..2], &majority[2..5]].concat());
    let interval = server.slot(8)["deadline_ms"].as_i64().unwrap() - 200_000;
    server.proof(8, message(1));
    assert!(now_ms() >= interval);
    let proved_at = |place: usize| {
        server.slot(8)["messages"][place]["proof"]["first_proved_at_ms"].as_i64().unwrap()
    };
    assert!(interval <= proved_at(0) && proved_at(0) < proved_at(1));
    assert_eq!(server.metric("hq_deadlines_total{outcome=\"met\"}"), 1.0);

    // With no speed measured yet the first proof was a fast one. Later ones have time to be small.
    server.submit(&majority[5..]);
    eventually(|| {
        let proof = server.slot(8)["messages"][0]["proof"].take();
        proof["signer_count"] == 4 && proof["profile"] == "balanced"
    });
    sandbox.write("proof.bin", server.proof(8, message(2)));
    sandbox.verify("--threshold 4 --any-message", 0);
}

#[test]
fn one_members_proofs_do_not_cost_every_slot_a_merge() {
    let sandbox = Sandbox::with_committee(&signed(4, 0, message(1)).0);
    // No merge fits such a slot.
    let clock = format!("--genesis-time {} --slot-ms 700 --late-slots 9999", unix_time() - 60);
    let server = Server::start(&sandbox, &format!("{clock} --threshold 3"));
    // The first merge shows what one takes. The last claim has no quorum without the proof.
    for (slot, signatures, signers, merges) in [(1, 3, 4, 1), (2, 3, 3, 1), (3, 2, 3, 2)] {
        let lines = signed(4, slot, message(1)).1;
        server.call("POST /v1/proofs", &[], sandbox.proof_of("own.bin", &lines[3..]), 200);
        server.submit(&lines[..signatures]);
        sandbox.write("proof.bin", server.proof(slot, message(1)));
        assert_eq!(sandbox.claims()[0]["signers"].as_array().unwrap().len(), signers);
        assert_eq!(server.metric("hq_merges_total"), f64::from(merges));
    }
}

#[test]
fn simulate_plays_past_the_sampled_slots_and_only_on_sampled_keys() {
    let sandbox = Sandbox::with_committee(&signed(8, 0, message(1)).0);
    let server = Server::start(&sandbox, "--threshold 3");
    server.submit(&signed(8, 13, message(1)).1[..1]);
    let simulate =
        format!("hq-aggregator simulate --url {} --slot-ms 50 --wait 120 --json", server.url);
    sandbox.run(&format!("{simulate} --seed 1"), 2).says("not the XMSS one");
    sandbox.run(&format!("{simulate} --slots 3"), 2).says("give --token-file DATA/admin.token");

    let seating = format!("{simulate} --token-file data/admin.token");
    let report =
        sandbox.run(&format!("{seating} --slots 3 --absent 0.2 --late 20% --double 20%"), 0).json();
    assert_eq!([&report["proved"], &report["slots"][0]["slot"]], [3, 14]);
    assert!(server.metric("hq_equivocations_total") > 0.0);
    assert_eq!(server.get("/v1/committee", 200).json()["first_slot"], 16);
    assert_eq!(sandbox.run(&format!("{simulate} --slots 1"), 0).json()["slots"][0]["slot"], 17);
}
