//! `merge`, `split`, and `prove` in parts. A merge is slow, so each one here shows several things.

use hq_circuits::Suite;
use hq_keys::{SampleKind, SampleMessage, SampleOptions};
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, UNMERGED, edited, jsonl, message, sampled, signed, signed_in};

/// Runs `merge` or `split` into `proof.bin`.
#[track_caller]
fn make(sandbox: &Sandbox, rest: &str, status: i32) -> Ran {
    let (command, rest) = rest.split_once(' ').unwrap();
    let files = "--committee committee.json --out proof.bin";
    sandbox.run(&format!("hq-aggregator {command} {files} {rest}"), status)
}

fn claim(slot: u32, byte: u8, signers: impl IntoIterator<Item = u32>) -> Value {
    let signers = Vec::from_iter(signers);
    let weight = signers.len().to_string();
    json!({"slot": slot, "message": message(byte), "signers": signers, "weight": weight})
}

#[test]
fn overlapping_proofs_and_signatures_merge_into_their_union_three_levels_deep() {
    let (committee, lines) = signed(40, 2, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    sandbox.proof_of("a.bin", &lines[..6]);
    sandbox.proof_of("b.bin", &lines[3..9]);
    sandbox.write("raw.jsonl", jsonl([&lines[8], &lines[29], &lines[30]]) + "not a signature\n");

    let report = make(&sandbox, "merge --json --signatures raw.jsonl a.bin b.bin", 0).json();
    let union = json!([claim(2, 1, (0..9).chain([29, 30]))]);
    assert_eq!((&report["claims"], &sandbox.claims()), (&union, &union));
    assert_eq!(report["skipped"][0]["line"], 4);
    assert_eq!(report["proof_bytes"], sandbox.read("proof.bin").len());
    sandbox.verify("--threshold 12 --any-message", 1);

    for more in [&lines[8..10], &lines[39..]] {
        sandbox.proof_of("more.bin", more);
        make(&sandbox, "merge proof.bin more.bin", 0);
    }
    assert_eq!(sandbox.claims(), json!([claim(2, 1, (0..10).chain([29, 30, 39]))]));
    let id = committee.id();
    let by_id = format!("hq-verify proof proof.bin --committee-id {id} --any-message --json");
    let verdict = sandbox.run(&format!("{by_id} --threshold 13"), 0).json();
    assert!(verdict["security_bits"].as_f64() >= Some(120.0));

    // Nothing is proved for what adds nothing.
    let deep = sandbox.read("proof.bin");
    make(&sandbox, "merge --signatures raw.jsonl a.bin proof.bin b.bin", 0);
    assert!(sandbox.read("proof.bin") == deep);
}

#[test]
fn nine_messages_merge_and_one_splits_out_and_merges_again() {
    let sandbox = Sandbox::with_committee(&signed(12, 2, message(0)).0);
    let signers = |byte: u8| u32::from(byte)..u32::from(byte) + 2;
    let mut files = String::new();
    for byte in 1..=9 {
        let lines = signed(12, 2, message(byte)).1;
        sandbox.proof_of(&format!("{byte}.bin"), &lines[byte.into()..][..2]);
        files += &format!(" {byte}.bin");
    }
    make(&sandbox, &format!("merge{files}"), 0);
    assert_eq!(sandbox.claims(), Value::from_iter((1..=9).map(|one| claim(2, one, signers(one)))));

    sandbox.write("nine.bin", sandbox.read("proof.bin"));
    let split = |slot, byte, status| {
        let line = format!("split --json --slot {slot} --message {} nine.bin", message(byte));
        make(&sandbox, &line, status)
    };
    split(2, 10, 1).says("no claim on message");
    split(3, 4, 1).says("at slot 3");
    assert_eq!(split(2, 4, 0).json()["claims"], json!([claim(2, 4, 4..6)]));
    assert_eq!(sandbox.claims(), json!([claim(2, 4, 4..6)]));

    sandbox.proof_of("more.bin", &signed(12, 2, message(4)).1[5..8]);
    make(&sandbox, "merge - more.bin < proof.bin", 0);
    assert_eq!(sandbox.claims(), json!([claim(2, 4, 4..8)]));
}

#[test]
fn lean_keys_of_both_kinds_at_two_slots_are_proved_in_parts_and_split() {
    let mut options = SampleOptions::new(6);
    (options.suite, options.kind) = (Suite::Lean, SampleKind::Mixed);
    options.message = SampleMessage::Same(message(1));
    let (committee, first) = sampled(&options);
    options.slot = 7;
    let sandbox = Sandbox::with_committee(&committee);
    sandbox.write("votes.jsonl", jsonl(&first[..5]) + &jsonl(&sampled(&options).1[2..]));

    sandbox.prove("--part-size 6 --profile fast votes.jsonl", 0);
    assert_eq!(sandbox.claims(), json!([claim(0, 1, 0..5), claim(7, 1, 2..6)]));
    sandbox.write("both.bin", sandbox.read("proof.bin"));
    make(&sandbox, &format!("split --slot 7 --message {} both.bin", message(1)), 0);
    assert_eq!(sandbox.claims(), json!([claim(7, 1, 2..6)]));
}

#[test]
#[ignore = "proves 16,385 signatures twice"]
fn more_signatures_than_a_stark_or_the_memory_limit_allows_become_one_proof() {
    let (committee, lines) = signed(16385, 0, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    sandbox.write("votes.jsonl", jsonl(&lines));
    for limit in ["", "--max-memory 1GiB"] {
        sandbox.prove(&format!("{limit} votes.jsonl"), 0);
        assert_eq!(sandbox.claims(), json!([claim(0, 1, 0..16385)]));
    }
}

#[test]
fn every_bad_child_is_named_and_nothing_is_written() {
    let (committee, lines) = signed(4, 0, message(1));
    let (lean, lean_lines) = signed_in(Suite::Lean, 4, 0, message(1));
    let sandbox = Sandbox::with_committee(&lean);
    sandbox.proof_of("lean.bin", &lean_lines);
    sandbox.write("committee.json", edited(&committee, |all| all[0].weight = 2).to_json());
    sandbox.proof_of("other.bin", &lines);
    sandbox.write("committee.json", committee.to_json());
    let mut proof = sandbox.proof_of("good.bin", &lines);
    sandbox.write("cut.bin", &proof[..40]);
    *proof.last_mut().unwrap() ^= 1;
    sandbox.write("changed.bin", proof);
    sandbox.write("bad.jsonl", "{}");

    // `changed.bin` would add nothing, and is verified all the same.
    let ran = make(&sandbox, "merge --json good.bin changed.bin other.bin lean.bin cut.bin", 1);
    ran.says("changed.bin: the STARK does not establish")
        .says("other.bin: the proof is about committee")
        .says("lean.bin: the proof is of suite lean, and the committee of suite poseidon2")
        .says("cut.bin: the proof is cut short");
    assert!(!ran.stderr.contains("good.bin") && ran.json()["reason"].is_string());
    let split = format!("split --slot 0 --message {}", message(1));
    make(&sandbox, &format!("{split} changed.bin"), 1).says("changed.bin");
    make(&sandbox, "merge good.bin absent.bin", 2).says("absent.bin");
    make(&sandbox, "merge --strict --signatures bad.jsonl good.bin", 1).says("--strict");
    let onto_itself = "--committee committee.json --out good.bin good.bin";
    sandbox.run(&format!("hq-aggregator {split} {onto_itself}"), 2).says("--out is the input");
    sandbox.write("votes.jsonl", jsonl(&lines));
    sandbox.prove("--max-memory 10MiB votes.jsonl", 2).says("the limit is 10 MiB");
    sandbox.prove("--max-memory 4096 votes.jsonl", 2).says("with its unit");
    assert!(!sandbox.path("proof.bin").exists());

    make(&sandbox, &format!("{split} good.bin"), 0);
    assert!(sandbox.read("proof.bin") == sandbox.read("good.bin"));
}

#[test]
fn a_proof_of_circuit_1_is_refused_with_the_way_to_upgrade_it() {
    let sandbox = Sandbox::new();
    sandbox.shell("cp $REPO/fixtures/v1/poseidon2/vote/* .");
    sandbox.ok("hq-aggregator prove --committee committee.json --out new.bin signatures.jsonl");
    let split = format!("split --slot 3 --message {} merged.bin", message(0x11));
    for line in ["merge balanced.bin", "merge new.bin merged.bin", &split] {
        let ran = make(&sandbox, line, 1);
        ran.says(".bin: the proof has circuit version 1").says("prove its signatures again");
        assert!(!ran.stderr.contains("new.bin") && !sandbox.path("proof.bin").exists());
    }
}

#[test]
fn a_suite_without_recursion_says_so() {
    for suite in UNMERGED {
        let (committee, lines) = signed_in(suite, 2, 0, message(1));
        let sandbox = Sandbox::with_committee(&committee);
        sandbox.proof_of("a.bin", &lines);
        sandbox.write("votes.jsonl", jsonl(&lines));
        for line in [
            "merge a.bin a.bin",
            &format!("split --slot 0 --message {} a.bin", message(1)),
            "prove --part-size 1 votes.jsonl",
        ] {
            make(&sandbox, line, 2).says(&format!("the {suite} suite has no recursion"));
        }
        assert!(!sandbox.path("proof.bin").exists());
    }
}

#[test]
fn a_suite_without_recursion_keeps_a_memory_limit_or_refuses() {
    for suite in UNMERGED {
        let (committee, lines) = signed_in(suite, 2, 0, message(1));
        let sandbox = Sandbox::with_committee(&committee);
        sandbox.write("votes.jsonl", jsonl(&lines));
        sandbox.prove("--max-memory 10MiB votes.jsonl", 2).says("the limit is 10 MiB");
        assert!(!sandbox.path("proof.bin").exists());
        sandbox.prove("--max-memory 1GiB votes.jsonl", 0);
        assert!(sandbox.path("proof.bin").exists());
    }
}
