//! What travels between two aggregators, of which only one names the other.

use serde_json::json;

use super::{node, node_at, spare_address};
use crate::sandbox::{Sandbox, UNMERGED, message, signed, signed_in};
use crate::service::harness::{eventually, unix_time};

#[test]
fn votes_go_both_ways_on_a_chain_and_in_a_suite_without_merges() {
    for suite in UNMERGED {
        let (committee, lines) = signed_in(suite, 4, 0, message(1));
        let sandbox = Sandbox::with_committee(&committee);
        let chain = format!("--threshold 4 --slot-ms 1000000 --genesis-time {}", unix_time() - 500);
        let named = node(&sandbox, "named", &chain);
        named.submit(&lines[..1]);
        let naming = node(&sandbox, "naming", &format!("{chain} --peer {}", named.url));
        // The first vote is caught up on, and the others are heard of.
        eventually(|| naming.signers(0) == 1);
        naming.submit(&lines[1..3]);
        eventually(|| named.signers(0) == 3);
        named.submit(&lines[3..]);
        [&named, &naming].iter().for_each(|node| node.serves(&sandbox, "4"));
        assert_eq!(
            ["sent", "received"].map(|way| naming.traffic("votes", way, &named.url)),
            [2.0; 2]
        );
        assert_eq!(naming.peer(0)["faults"], 0);
        assert!(naming.terminate().success());
    }
}

#[test]
fn signers_who_are_known_only_from_proofs_travel_in_them_below_the_threshold() {
    let (committee, lines) = signed(8, 0, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    let named = node(&sandbox, "named", "--threshold 8");
    let naming = node(&sandbox, "naming", &format!("--threshold 8 --peer {}", named.url));
    named.call("POST /v1/proofs", &[], sandbox.proof_of("theirs.bin", &lines[..2]), 200);
    naming.call("POST /v1/proofs", &[], sandbox.proof_of("ours.bin", &lines[2..4]), 200);
    named.submit(&lines[4..5]);
    eventually(|| named.signers(0) == 5 && naming.signers(0) == 5);
    for way in ["sent", "received"] {
        eventually(|| naming.traffic("proofs", way, &named.url) == 1.0);
    }
    naming.get(&format!("/v1/proofs/0/{}", message(1)), 404);
}

#[test]
fn a_finished_proof_travels_in_the_place_of_its_votes() {
    let (committee, lines) = signed(96, 0, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    let named = node(&sandbox, "named", "--threshold 2/3");
    named.submit(&lines);
    let proof = named.proof(0, message(1));
    let naming = node(&sandbox, "naming", &format!("--threshold 2/3 --peer {}", named.url));
    assert!(naming.proof(0, message(1)) == proof);
    assert_eq!(naming.traffic("votes", "received", &named.url), 0.0);
}

#[test]
fn many_votes_travel_as_a_part_that_is_proved_for_the_peer() {
    let (committee, lines) = signed(1602, 0, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    let named = node(&sandbox, "named", "--threshold 1602");
    lines[1..].chunks(1024).for_each(|some| _ = named.submit(some));
    let naming = node(&sandbox, "naming", &format!("--threshold 1601 --peer {}", named.url));
    naming.serves(&sandbox, "1601");
    assert_eq!(naming.traffic("votes", "received", &named.url), 0.0);

    // It is made once, and is no answer to a client.
    let claim = format!("/v1/proofs/0/{}", message(1));
    assert!(named.get(&format!("{claim}/part?members=7"), 200).body == sandbox.read("proof.bin"));
    named.get(&claim, 404);
    assert_eq!(named.metric("lean_pq_sig_aggregated_signatures_total"), 1.0);
}

#[test]
fn a_slot_that_one_has_pruned_does_not_come_back_from_the_other() {
    let (committee, old) = signed(2, 1, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    let address = spare_address();
    let forgetful = node_at(&sandbox, "forgetful", &address, "--threshold 2 --retain-seconds 2");
    let keeper = node(&sandbox, "keeper", "--threshold 2");
    [&keeper, &forgetful].iter().for_each(|node| _ = node.submit(&old[..1]));
    eventually(|| forgetful.metric("hq_pruned_slots_total") == 1.0);

    // Each names the other, since either could hand it over.
    drop(keeper);
    let keeper = node(&sandbox, "keeper", &format!("--threshold 2 --peer {}", forgetful.url));
    drop(forgetful);
    let options = format!("--threshold 2 --peer {}", keeper.url);
    let forgetful = node_at(&sandbox, "forgetful", &address, &options);
    eventually(|| [&keeper, &forgetful].iter().all(|node| node.peer(0)["state"] == "up"));
    let accepted = || forgetful.metric("hq_votes_total{outcome=\"accepted\"}");
    for (slot, votes) in [(2, 1.0), (3, 2.0)] {
        keeper.submit(&signed(2, slot, message(1)).1[..1]);
        eventually(|| accepted() >= votes);
    }
    assert_eq!((accepted(), forgetful.signers(1)), (2.0, 0));
}

#[test]
fn the_routes_for_peers_give_what_is_asked_for_and_name_bad_input() {
    let (committee, lines) = signed(4, 3, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    let server = node(&sandbox, "data", "--threshold 4 --retain-seconds 900");
    server.submit(&[&lines[..3], &signed(4, 3, message(2)).1[..1]].concat());
    assert_eq!(server.get("/v1/slots", 200).json(), json!({"slots": [3], "retain_seconds": 900}));
    assert_eq!(
        server.get("/v1/slots/3?equivocations=false", 200).json()["equivocations"],
        json!([])
    );

    let signatures = format!("/v1/signatures/3/{}", message(1));
    let some = server.get(&format!("{signatures}?members=2,3,4000000000"), 200);
    assert_eq!(some.text(), format!("{}\n", lines[2]));
    server.get(&format!("/v1/proofs/3/{}/part?members=2,4000000000", message(1)), 404);
    for members in ["", "1,x", &["1"; 513].join(",")] {
        assert!(server.get(&format!("{signatures}?members={members}"), 400).text().contains("512"));
    }
}
