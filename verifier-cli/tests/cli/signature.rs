//! `hq-verify signature`.

use hq_testkit::{fixture, outside_vector};
use serde_json::Value;

use crate::verify;

fn check(suite: &str, case: &Value, status: i32) {
    check_with(suite, case, &[], status);
}

fn check_with(suite: &str, case: &Value, more: &[&str], status: i32) {
    let text = |field: &str| case[field].as_str().unwrap();
    let slot = case["slot"].to_string();
    let args = [
        ["--suite", suite],
        ["--public-key", text("public_key")],
        ["--slot", &slot],
        ["--message", text("message")],
        ["--signature", text("signature")],
    ];
    verify(["signature"].into_iter().chain(args.concat()).chain(more.iter().copied()), status);
}

#[test]
#[ignore = "needs ../shared/vectors"]
fn with_vectors_each_case_gets_its_verdict() {
    for name in ["poseidon2/signatures.json", "lean/signatures.json", "lean/upstream.json"] {
        let file: Value = serde_json::from_slice(&outside_vector(name)).unwrap();
        for case in file["cases"].as_array().unwrap() {
            check(file["suite"].as_str().unwrap(), case, i32::from(case["valid"] != true));
        }
    }
}

#[test]
fn a_bad_signature_is_a_verdict_and_a_bad_argument_is_not() {
    let read = |name| std::fs::read_to_string(fixture("v1").join(name)).unwrap();
    let committee: Value = serde_json::from_str(&read("committee.json")).unwrap();
    let mut valid: Value =
        serde_json::from_str(read("signatures.jsonl").lines().next().unwrap()).unwrap();
    valid["public_key"] = committee["members"][0]["public_key"].clone();
    check("poseidon2", &valid, 0);
    check("lean", &valid, 1);
    check("sha3", &valid, 2);
    for (field, value, status) in [
        ("slot", Value::from(4), 1),
        ("slot", Value::from((1u64 << 32) + 3), 1),
        ("signature", "0xzz".into(), 1),
        ("public_key", committee["members"][1]["public_key"].clone(), 1),
        ("public_key", "key.json".into(), 2),
        ("message", "0x11".into(), 2),
    ] {
        let mut case = valid.clone();
        case[field] = value;
        check("poseidon2", &case, status);
    }
}

#[test]
fn a_checkpoint_is_saved_from_accepted_signatures_only() {
    let file = std::fs::read(fixture("vectors/poseidon2/bpqs.json")).unwrap();
    let file: Value = serde_json::from_slice(&file).unwrap();
    let case =
        |name| file["cases"].as_array().unwrap().iter().find(|case| case["name"] == name).unwrap();
    let path = format!("{}/checkpoint-{}", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    let saved = || std::fs::read_to_string(&path).unwrap();
    let both = ["--kind", "bpqs", "--checkpoint", &path, "--save-checkpoint", &path];
    let known = case("shortened")["checkpoint"].as_str().unwrap();
    std::fs::write(&path, known).unwrap();

    check_with("poseidon2", case("shortened"), &both[..2], 1);
    check_with("poseidon2", case("shortened"), &both[2..], 2);
    check_with("poseidon2", case("other-message"), &both, 1);
    check_with("poseidon2", case("few-index-0"), &both, 1);
    assert_eq!(saved(), known);
    check_with("poseidon2", case("shortened"), &both, 0);
    assert_ne!(saved().trim(), known);
    check_with("poseidon2", case("full-index-3"), &both, 0);
    std::fs::remove_file(&path).unwrap();
}
