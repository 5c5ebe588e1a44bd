//! `POST /v1/proofs`, and proofs that take more than one STARK.

use hq_circuits::system::ProofFile;
use hq_circuits::{CIRCUIT_VERSION, Proof};
use serde_json::{Value, json};

use super::harness::{Client, Server, database, eventually, unix_time};
use crate::sandbox::{Sandbox, UNMERGED, edited, message, signed, signed_in};

#[track_caller]
fn post(server: &Client, proof: &[u8], status: u16) -> Value {
    server.call("POST /v1/proofs", &[], proof, status).json()
}

fn signers(sandbox: &Sandbox, proof: Vec<u8>) -> Vec<Value> {
    sandbox.write("proof.bin", proof);
    sandbox.claims().as_array().unwrap().iter().map(|claim| claim["signers"].clone()).collect()
}

#[test]
fn received_proofs_survive_a_crash_and_merge_with_the_votes_that_they_lack() {
    let (committee, lines) = signed(12, 3, message(1));
    let others = signed(12, 3, message(2)).1;
    let sandbox = Sandbox::with_committee(&committee);
    let small = sandbox.proof_of("small.bin", &lines[1..3]);
    let large = sandbox.proof_of("large.bin", &lines[..5]);
    let mixed = sandbox.proof_of("mixed.bin", &[&lines[4..7], &others[8..]].concat());

    let server = Server::start(&sandbox, "--threshold 8");
    let counts = |proof| {
        let receipt = post(&server, proof, 200);
        json!([receipt["accepted"], receipt["duplicate"]])
    };
    assert_eq!(
        json!([&small, &large, &small, &mixed].map(|proof| counts(proof))),
        json!([[2, 0], [3, 2], [0, 2], [6, 1]])
    );
    assert_eq!(server.metric("hq_proofs_received_total{outcome=\"duplicate\"}"), 1.0);
    assert_eq!(server.slot(3)["messages"][0]["state"], "collecting");
    drop(server);

    // One merge: `large`, the one claim of `mixed`, and a part for member 7.
    let server = Server::start(&sandbox, "--threshold 8");
    assert_eq!(server.submit(&lines[6..8]), json!({"accepted": 1, "duplicate": 1, "rejected": []}));
    assert_eq!(signers(&sandbox, server.proof(3, message(1))), [json!(Vec::from_iter(0..8))]);
    assert_eq!(server.metric("hq_merges_total"), 1.0);

    // Member 7 signs both messages. The slot's proof waits for the second claim's own.
    server.submit(&others[4..8]);
    let whole = server.get("/v1/slots/3/proof?wait=140", 200).body;
    assert_eq!(signers(&sandbox, whole), [0..8, 4..12].map(|all| json!(Vec::from_iter(all))));
    let twice = &server.slot(3)["equivocations"][0];
    assert_eq!((&twice["member"], &twice["votes"][0]["signature"]), (&json!(4), &Value::Null));

    // `mixed` is covered by two proofs together.
    let kept = database(&sandbox).query_row("SELECT count(*) FROM children", [], |row| row.get(0));
    assert_eq!(kept, Ok(0));
}

#[test]
fn a_proof_that_is_the_answer_is_served_as_it_came() {
    let (committee, lines) = signed(4, 0, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    let proof = sandbox.proof_of("a.bin", &lines[..3]);
    let server = Server::start(&sandbox, "");
    post(&server, &proof, 200);
    assert!(server.proof(0, message(1)) == proof);

    // With every signature at hand, a small proof is quicker made afresh than merged.
    server.submit(&lines);
    eventually(|| server.slot(0)["messages"][0]["proof"]["signer_count"] == 4);
    assert_eq!(server.metric("hq_merges_total"), 0.0);
}

#[test]
fn a_claim_larger_than_a_part_is_proved_whole() {
    let (committee, lines) = signed(7, 0, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    let serve = "hq-aggregator serve --committee committee.json --data data --listen 127.0.0.1:0";
    sandbox.run(&format!("{serve} --max-memory 100MiB"), 2).says("must allow a merge");
    let server = Server::start(&sandbox, "--part-size 4");
    server.submit(&lines);
    assert_eq!(signers(&sandbox, server.proof(0, message(1))), [json!(Vec::from_iter(0..7))]);
    assert_eq!(server.metric("hq_merges_total"), 1.0);
}

#[test]
fn a_bad_or_untimely_proof_is_refused_and_leaves_nothing() {
    let (committee, lines) = signed(4, 0, message(1));
    let sandbox = Sandbox::with_committee(&edited(&committee, |all| all[0].weight = 2));
    let other = sandbox.proof_of("other.bin", &lines);
    sandbox.write("committee.json", committee.to_json());
    let good = sandbox.proof_of("good.bin", &lines[..3]);
    let good = Proof::from_bytes(&good).unwrap();
    let with_claims = |claims| {
        let draft = ProofFile::draft(CIRCUIT_VERSION, *committee.summary(), claims).unwrap();
        draft.with_stark(good.file().stark().to_vec()).unwrap().to_bytes()
    };
    let all_at = |slot| hq_circuits::Claim::new(slot, message(1), 0..4).unwrap();

    sandbox.write("token", "submit-token");
    let options = format!("--genesis-time {} --submit-token-file token", unix_time() - 3600);
    let server = Server::start(&sandbox, &options);
    post(&server, &good.to_bytes(), 401);
    let answer = |proof: &[u8], status| {
        server.call("POST /v1/proofs", &[("authorization", "Bearer submit-token")], proof, status)
    };
    for (proof, status, reason) in [
        (b"{}".to_vec(), 400, "not a hashquorum proof"),
        (other, 400, "is about committee"),
        (with_claims(vec![all_at(0)]), 400, "does not establish"),
        (with_claims((0..17).map(all_at).collect()), 413, "at most 16 slots"),
        ([good.to_bytes(), vec![0; 4 << 20]].concat(), 413, "at most 4 MiB"),
        (good.to_bytes(), 200, "too far behind"),
    ] {
        assert!(answer(&proof, status).text().contains(reason), "{reason}");
    }
    assert_eq!(server.slot(0)["messages"], json!([]));
    assert_eq!(server.metric("hq_proofs_received_total{outcome=\"rejected\"}"), 6.0);

    for suite in UNMERGED {
        let (committee, lines) = signed_in(suite, 1, 0, message(1));
        let sandbox = Sandbox::with_committee(&committee);
        let refusal = post(&Server::start(&sandbox, ""), &sandbox.proof_of("a.bin", &lines), 400);
        assert!(refusal["reason"].as_str().unwrap().contains("no recursion"));
    }
}

#[test]
fn a_full_slot_takes_only_a_proof_that_adds_much() {
    let (committee, lines) = signed(65, 0, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    // Below the threshold nothing is proved, so every received proof stays.
    let server = Server::start(&sandbox, "--threshold 65");
    let of = |members: std::ops::Range<usize>| sandbox.proof_of("a.bin", &lines[members]);
    post(&server, &of(0..1), 200);
    let copy =
        "INSERT INTO children (slot, head, stark) SELECT slot, head, x'' FROM children LIMIT 1";
    database(&sandbox).execute_batch(&[copy; 62].join(";")).unwrap();

    assert_eq!(post(&server, &of(1..2), 200)["accepted"], 1);
    assert!(post(&server, &of(2..3), 429)["reason"].as_str().unwrap().contains("adds little"));
    assert_eq!(post(&server, &of(2..4), 200)["accepted"], 2);
}

#[test]
fn proofs_that_wait_for_their_turn_hold_bounded_memory() {
    let (committee, lines) = signed(4, 0, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    let (proof, large) = (sandbox.proof_of("a.bin", &lines[..1]), vec![0; 8 << 20]);
    let (server, database) = (Server::start(&sandbox, ""), database(&sandbox));
    let (answered, answers) = std::sync::mpsc::channel();
    std::thread::scope(|scope| {
        let send = |body| {
            let server = &server.client;
            let status = move || server.try_call("POST /v1/proofs", &[], body).unwrap().status;
            let answered = answered.clone();
            scope.spawn(move || answered.send(status()));
        };
        // The first keeps its turn while it waits for the disk.
        database.execute_batch("BEGIN IMMEDIATE").unwrap();
        send(&proof);
        eventually(|| server.metric("lean_pq_sig_aggregated_signatures_valid_total") == 1.0);
        send(&large);
        send(&large);
        assert_eq!(answers.recv(), Ok(429));
        database.execute_batch("ROLLBACK").unwrap();
    });
    let mut rest = Vec::from_iter(answers.try_iter());
    rest.sort();
    assert_eq!(rest, [200, 400]);
}
