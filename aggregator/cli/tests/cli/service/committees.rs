//! A new committee from a given slot.

use std::fs::File;

use hq_keys::SampleOptions;
use serde_json::json;

use super::harness::{SERVE, Server, eventually};
use crate::sandbox::{Sandbox, message, sampled, signed};

#[test]
fn a_new_committee_sits_from_its_slot_and_survives_a_restart() {
    let (old, old_votes) = signed(2, 4, message(0x11));
    let mut options = SampleOptions::new(3);
    (options.seed, options.slot) = (1, 5);
    let (new, new_votes) = sampled(&options);
    let sandbox = Sandbox::with_committee(&old);
    let server = Server::start(&sandbox, "--threshold 2");
    let seat = |rest: &str, file: &str, status| {
        server.admin(&format!("PUT /v1/admin/committees/{rest}"), &[], file, status)
    };

    server.submit(&[&old_votes[..], &signed(2, 9, message(1)).1[..1]].concat());
    assert_eq!(server.submit(&new_votes)["accepted"], 0);
    seat("5", "{}", 400);
    seat("5", &signed(1, 0, message(1)).0.to_json(), 400);
    assert!(seat("5", &new.to_json(), 409).text().contains("slot 9"));
    seat("5?discard=true", &new.to_json(), 200);
    assert_eq!(server.slot(9)["messages"], json!([]));
    let receipt =
        server.submit(&[&new_votes[..], &old_votes, &signed(2, 5, message(1)).1].concat());
    assert_eq!([&receipt["accepted"], &receipt["duplicate"]], [3, 2]);
    seat("5", &new.to_json(), 200);
    drop(server);

    let server = Server::start(&sandbox, "--threshold 2");
    for (slot, committee) in [(4, &old), (5, &new)] {
        let answer = server.get(&format!("/v1/committee?slot={slot}"), 200);
        assert_eq!(answer.json()["committee_id"], json!(committee.id()));
        sandbox.write("committee.json", answer.body);
        sandbox.write("proof.bin", server.proof(slot, message(0x11)));
        sandbox.verify("--threshold 100% --any-message", 0);
    }
    sandbox.run(SERVE, 2).says("another aggregator is using");
    drop(server);
    sandbox.write("committee.json", signed(5, 0, message(1)).0.to_json());
    sandbox.run(SERVE, 2).says("belongs to other committees");
}

#[test]
fn a_retired_committee_does_not_come_back_once_every_slot_is_pruned() {
    let old = signed(2, 0, message(1)).0;
    let mut options = SampleOptions::new(3);
    (options.seed, options.slot) = (1, 5);
    let (new, votes) = sampled(&options);
    let sandbox = Sandbox::with_committee(&old);
    let sitting = |server: &Server| server.get("/v1/committee", 200).json()["committee_id"].take();
    let server = Server::start(&sandbox, "--retain-seconds 2");
    server.admin("PUT /v1/admin/committees/5", &[], new.to_json(), 200);
    assert_eq!(sitting(&server), json!(old.id()));
    server.submit(&votes);
    eventually(|| server.metric("hq_pruned_slots_total") == 1.0);
    assert_eq!(sitting(&server), json!(new.id()));
    drop(server);

    let mut command = sandbox.command(&SERVE.replace("--log error", "--log info"));
    let server = Server::spawn(command.stderr(File::create(sandbox.path("log")).unwrap()));
    assert_eq!(sitting(&server), json!(new.id()));
    let log = String::from_utf8(sandbox.read("log")).unwrap();
    assert!(log.contains(&new.id().to_string()) && !log.contains(&old.id().to_string()), "{log}");
    assert!(!log.contains(str::from_utf8(&sandbox.read("data/admin.token")).unwrap().trim()));
}

#[test]
fn a_restart_does_not_seat_a_replaced_committee_again() {
    let sandbox = Sandbox::with_committee(&signed(2, 0, message(1)).0);
    let next = signed(3, 0, message(1)).0.to_json();
    Server::start(&sandbox, "").admin("PUT /v1/admin/committees/0", &[], next, 200);
    sandbox.run(SERVE, 2).says("belongs to other committees");
}
