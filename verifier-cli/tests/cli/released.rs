//! Every proof that a release wrote still verifies, and no released sample changes.

use std::fs;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::verify;

/// The slot and signers of each claim that the proof in `fixtures` establishes.
fn claims(folder: &str, proof: &str) -> Value {
    let line = format!(
        "proof fixtures/{folder}/{proof}.bin --committee fixtures/{folder}/committee.json \
         --threshold 2 --any-message --json"
    );
    let verdict = verify(line.split(' '), 0).json();
    let claims = verdict["claims"].as_array().unwrap().iter();
    claims.map(|claim| json!([claim["slot"], claim["signers"]])).collect()
}

#[test]
fn version_1_verifies_in_every_suite_profile_and_mix_merged_and_split() {
    let three = json!([[3, [0, 1, 2]]]);
    for suite in ["poseidon2", "lean"] {
        for profile in ["fast", "balanced", "small"] {
            for mix in ["vote", "general"] {
                assert_eq!(claims(&format!("v1/{suite}/{mix}"), profile), three);
                let file = format!("fixtures/v1/{suite}/{mix}/{profile}.bin");
                let shown = verify(["inspect", &file], 0).stdout;
                assert!(shown.contains(&format!("{profile}/{mix}/4")), "{shown}");
            }
        }
        let folder = format!("v1/{suite}/vote");
        assert_eq!(claims(&folder, "merged"), json!([[3, [0, 1, 2]], [4, [0, 1]]]));
        assert_eq!(claims(&folder, "split"), three);
    }
    for proof in ["fast", "proof", "small"] {
        assert_eq!(claims("v1/goldilocks", proof), three);
    }
    for profile in ["fast", "balanced", "small"] {
        assert_eq!(claims("v1/keccak", profile), json!([[1, [0, 1, 2, 3, 4, 5]]]));
    }
}

#[test]
fn version_2_verifies_in_both_suites_flat_and_merged() {
    for (folder, flat) in [("v2/poseidon2", "balanced/vote/16"), ("v2/lean", "small/block/16")] {
        assert_eq!(claims(folder, "flat"), json!([[3, [0, 1, 2]]]));
        assert_eq!(claims(folder, "merged"), json!([[3, [0, 1, 2]], [4, [0, 1]]]));
        for (proof, shape) in [("flat", flat), ("merged", "merge/")] {
            let shown = verify(["inspect", &format!("fixtures/{folder}/{proof}.bin")], 0).stdout;
            assert!(shown.contains("circuit 2") && shown.contains(shape), "{shown}");
        }
    }
}

#[test]
fn released_samples_are_as_they_were_released() {
    let fixtures = hq_testkit::fixture("");
    let sums = fs::read_to_string(fixtures.join("released.sha256")).unwrap();
    assert!(sums.lines().count() > 100);
    for (sum, name) in sums.lines().map(|line| line.split_once("  ").unwrap()) {
        let found = Sha256::digest(fs::read(fixtures.join(name)).unwrap());
        assert_eq!(hq_circuits::encode_hex(&found), format!("0x{sum}"), "{name}");
    }
}
