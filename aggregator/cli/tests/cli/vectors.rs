//! Stored signatures, ours and outside ones, prove and verify.

use hq_circuits::{Profile, Suite};
use hq_keys::{SampleKind, SampleOptions};
use hq_testkit::{leanvm, outside_vector};
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, in_repository, jsonl, message, sampled};

fn sandbox_of(committee: impl AsRef<[u8]>, signatures: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("committee.json", committee);
    sandbox.write("votes.jsonl", signatures);
    sandbox
}

#[test]
fn the_quorum_of_64_proves_in_every_profile() {
    let read = |name| std::fs::read(in_repository("fixtures").join(name)).unwrap();
    let sandbox = sandbox_of(read("committee.json"), read("signatures.jsonl"));
    for profile in Profile::ALL {
        sandbox.prove(&format!("--strict --profile {profile} votes.jsonl"), 0);
        sandbox.verify("--threshold 2/3 --any-message", 0);
        let contents = sandbox.run("hq-verify inspect --json proof.bin", 0).json();
        assert_eq!(contents["profile"], profile.to_string());
    }
}

#[test]
fn xmss_and_bpqs_signatures_share_a_proof() {
    for &suite in Suite::ALL.iter().filter(|suite| suite.kinds().len() > 1) {
        let mut options = SampleOptions::new(8);
        (options.suite, options.kind) = (suite, SampleKind::Mixed);
        let (committee, lines) = sampled(&options);
        let sandbox = sandbox_of(committee.to_json(), jsonl(&lines));
        sandbox.prove("--strict votes.jsonl", 0);
        sandbox.verify("--threshold 8 --any-message", 0);
        assert_eq!(
            sandbox.run("hq-verify inspect --json proof.bin", 0).json()["suite"],
            suite.name()
        );
    }
}

#[test]
fn the_stored_goldilocks_proof_verifies() {
    let sandbox = Sandbox::new();
    for name in ["committee.json", "proof.bin"] {
        sandbox.write(
            name,
            std::fs::read(in_repository("fixtures/v1/goldilocks").join(name)).unwrap(),
        );
    }
    sandbox.verify(&format!("--threshold 3 --slot 3 --message {}", message(0x11)), 0);
    sandbox.verify("--threshold 4 --any-message", 1);
}

#[test]
#[ignore = "needs ../shared/vectors"]
fn with_vectors_the_outside_committees_prove() {
    for suite in ["poseidon2", "lean"] {
        let read = |name| outside_vector(&format!("{suite}/{name}"));
        let sandbox = sandbox_of(read("committee.json"), read("signatures.jsonl"));
        sandbox.prove("--strict votes.jsonl", 0);
        sandbox.verify("--threshold 16 --slot 123456 --any-message", 0);
    }
}

#[test]
#[ignore = "needs ../shared/vectors"]
fn with_vectors_a_case_proves_as_a_committee_of_one_if_it_is_valid() {
    for name in ["poseidon2/signatures.json", "lean/signatures.json", "lean/upstream.json"] {
        let file: Value = serde_json::from_slice(&outside_vector(name)).unwrap();
        for case in file["cases"].as_array().unwrap() {
            let committee =
                json!({"suite": file["suite"], "members": [{"public_key": case["public_key"]}]});
            let sandbox = sandbox_of(committee.to_string(), case.to_string());
            if case["valid"] == true {
                sandbox.prove("votes.jsonl", 0);
                let message = case["message"].as_str().unwrap();
                sandbox.verify(
                    &format!("--threshold 1 --slot {} --message {message}", case["slot"]),
                    0,
                );
            } else {
                let line =
                    "hq-aggregator prove --committee committee.json --out proof.bin votes.jsonl";
                let status = sandbox.attempt(line).status;
                assert!(matches!(status, Some(1 | 2)), "{name}: {}", case["name"]);
            }
        }
    }
}

#[test]
#[ignore = "needs py-lean-pq"]
fn with_leanvm_its_signatures_prove() {
    // The second slot is in another bottom tree, and has the highest bit of each layer.
    let (seed, slots) = ("0123456789abcdef".repeat(4), [1, 0x8000_8001u32]);
    let request = json!({"sign": {"seed": seed, "message": message(7), "slots": slots}});
    let lines = leanvm(&request)["lines"].take();
    let member = json!({"public_key": lines[0]["public_key"]});
    let committee = json!({"suite": "keccak", "members": [member]});
    let sandbox = sandbox_of(committee.to_string(), lines.to_string());
    sandbox.prove("--strict votes.jsonl", 0);
    for slot in slots {
        sandbox.verify(&format!("--threshold 1 --slot {slot} --message {}", message(7)), 0);
    }
}
