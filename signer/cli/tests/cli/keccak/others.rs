//! Against other implementations of leanXMSS.

use hq_committee::parse_signatures;
use hq_testkit::{fixture, leanvm, outside_vector};
use serde_json::{Value, json};

use super::{SEED, stored_lines, with_stored_key};
use crate::harness::{Scratch, line, message, sign};

#[test]
#[ignore = "needs ../shared/vectors"]
fn with_vectors_the_known_answer_comes_from_its_seed() {
    let known: Value = serde_json::from_slice(&outside_vector("keccak/known-answer.json")).unwrap();
    let (scratch, text) = (Scratch::new(), |field: &str| known[field].as_str().unwrap());
    scratch.write("seed", text("seed"));
    scratch.ok("import seed --out k --no-password --last-used-slot none");
    let (slot, message) = (&known["leaf_index"], text("message"));
    let signed =
        scratch.ok(&format!("sign --key k --jump --slot {slot} --message {message}")).json();
    for field in ["public_key", "signature"] {
        assert_eq!(signed[field], format!("0x{}", text(field)));
    }
}

/// `keys` shows that the seed gives us the stored key.
#[test]
#[ignore = "needs py-lean-pq"]
fn with_leanvm_one_seed_gives_the_same_key_and_signatures_and_each_verifies_the_others() {
    let (scratch, slots) = (with_stored_key(), [4, 0x1234, 65_535]);
    let ours = slots.map(|slot| scratch.ok(&(sign("k", slot, 7) + " --jump")));
    let answer = leanvm(&json!({
        "sign": {"seed": SEED, "message": message(7), "slots": slots},
        "verify": ours.each_ref().map(|signed| signed.json()),
    }));
    assert_eq!(answer["verdicts"], json!([true, true, true]));
    let theirs = parse_signatures(answer["lines"].to_string().as_bytes());
    let theirs = Vec::from_iter(theirs.into_iter().map(|record| record.value.unwrap()));
    assert!(theirs.iter().all(|signed| scratch.verifies("k", signed)));
    assert_eq!(theirs, ours.map(|signed| line(&signed).unwrap()));
    assert_eq!(theirs[0].public_key, stored_lines()[0].public_key);
}

/// `hq-scheme` checks our own verdicts, on these wrong sums and spare digits and on the rest.
#[test]
#[ignore = "needs py-lean-pq"]
fn with_leanvm_our_vectors_get_the_same_verdicts() {
    let file = std::fs::read(fixture("vectors/keccak/xmss.json")).unwrap();
    let cases = serde_json::from_slice::<Value>(&file).unwrap()["cases"].take();
    let answer = leanvm(&json!({"verify": cases}));
    for (at, case) in cases.as_array().unwrap().iter().enumerate() {
        // The package is told no slot, and takes the signature's word for it.
        let valid = case["valid"] == true || case["name"] == "other-slot";
        assert_eq!(answer["verdicts"][at], valid, "{}", case["name"]);
    }
}

#[test]
#[ignore = "needs py-lean-pq"]
fn with_leanvm_sampled_signatures_verify() {
    let scratch = Scratch::new();
    scratch.ok("sample --out . --suite keccak --members 3 --slot 9 --distinct-messages");
    let committee: Value = serde_json::from_slice(&scratch.read("committee.json")).unwrap();
    let with_key = |(member, line): (usize, &str)| {
        let mut line: Value = serde_json::from_str(line).unwrap();
        line["public_key"] = committee["members"][member]["public_key"].clone();
        line
    };
    let lines = String::from_utf8(scratch.read("signatures.jsonl")).unwrap();
    let answer =
        leanvm(&json!({"verify": Value::from_iter(lines.lines().enumerate().map(with_key))}));
    assert_eq!(answer["verdicts"], json!([true, true, true]));
}
