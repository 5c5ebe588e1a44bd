//! Importing the lean chain's secret keys.

use std::fs;

use hq_testkit::outside_vector;
use serde_json::{Value, json};

use crate::harness::{Scratch, sign};
use crate::interruptions::interrupt;

const OPTIONS: &str = "--no-password --last-used-slot none";

#[test]
fn a_file_that_is_no_such_key_is_named_for_what_it_is_and_not_quoted() {
    let scratch = Scratch::new();
    scratch.ok("keygen --out k --no-password --slots 4");
    let seed = "5e".repeat(32);
    // The layout of a key whose trees have depth 8 and no layers.
    let tree = [&8u64.to_le_bytes()[..], &[0; 8], &20u32.to_le_bytes()].concat();
    let offset = |at: u32| at.to_le_bytes().to_vec();
    let shallow =
        [vec![0; 68], offset(88), vec![0; 8], offset(108), offset(128), tree.repeat(3)].concat();
    for (contents, cause) in [
        (scratch.read("k/keystore.json"), "a keystore alone"),
        (vec![b'{'; 32], "32 characters of text"),
        (format!("0x{seed}5e\n").into(), "it has 33 bytes and a seed has 32"),
        (format!("0x{seed}5\n").into(), "it has 65 hex digits, and a seed has 64"),
        (vec![0; 32], "one byte repeated"),
        (format!("secret_key: 0x{seed}\n").repeat(2).into(), "as SSZ it does not decode\n"),
        (shallow, "test scheme"),
        (json!({"prf_key": [1, 2]}).to_string().into(), "leanSig's JSON"),
        (json!({"attestation_keypair": seed}).to_string().into(), "line 1, column"),
        (json!({"secret_key": format!("{seed}x")}).to_string().into(), "not hex"),
        (
            json!({"proposal_keypair": {"secret_key": seed}}).to_string().into(),
            "attestation_keypair",
        ),
    ] {
        scratch.write("key.json", contents);
        let import = format!("import key.json --out new {OPTIONS}");
        scratch.fails(&import, 2, cause);
        assert!(!scratch.attempt(&import).stderr.contains("5e5e"));
    }
}

#[test]
#[ignore = "needs ../shared/vectors"]
fn with_vectors_leanspecs_json_gives_the_key_of_its_ssz() {
    let expected: Value = serde_json::from_slice(&outside_vector("lean/secret-key.json")).unwrap();
    let hex = hq_scheme::encode_hex(&outside_vector("lean/secret-key.ssz"));
    let pair = json!({"public_key": expected["public_key"].as_str().unwrap()[2..], "secret_key": hex[2..]});
    let other = json!({"public_key": "00".repeat(52), "secret_key": hex});
    for (file, role) in [
        (json!({"attestation_keypair": pair, "proposal_keypair": other}), ""),
        (json!({"attestation_keypair": other, "proposal_keypair": pair}), " --role proposal"),
        (pair, ""),
    ] {
        let scratch = Scratch::new();
        scratch.write("0.json", format!("\u{feff}{file:#}\r\n"));
        let status = scratch.json(&format!("import 0.json --out k {OPTIONS}{role}"));
        assert_eq!(status["public_key"], expected["public_key"]);
        if !role.is_empty() {
            scratch.fails(&format!("import 0.json --out no {OPTIONS}"), 2, "is not that of its");
        }
    }
}

#[test]
#[ignore = "needs ../shared/vectors"]
fn with_vectors_a_second_import_is_no_second_signer() {
    let scratch = Scratch::new();
    scratch.write("key.ssz", outside_vector("lean/secret-key.ssz"));
    scratch.ok("import key.ssz --out first --no-password --last-used-slot 2");
    scratch.fails(&sign("first", 2, 1), 1, "not above slot 2");
    scratch.ok(&sign("first", 5, 1));
    let again = format!("import key.ssz --out second {OPTIONS}");
    scratch.fails(&again, 2, "imported before");
    assert!(!scratch.path("second").exists());

    fs::rename(scratch.path("first"), scratch.path("mislaid")).unwrap();
    scratch.fails(&again, 2, "hq-signer recover");
    scratch.fails(&sign("second", 6, 2), 2, "hq-signer recover");
    scratch.ok("recover --key second --last-used-slot none --range all");
    scratch.fails(&sign("second", 5, 2), 1, "outside the key's range");
    scratch.fails(&sign("mislaid", 6, 1), 2, "no longer signs");
    scratch.ok(&sign("second", 6, 2));
}

#[test]
#[ignore = "long; needs strace and ../shared/vectors"]
fn an_import_killed_at_each_system_call_leaves_one_signer() {
    let ssz = outside_vector("lean/secret-key.ssz");
    interrupt(
        |scratch| scratch.write("key.ssz", &ssz),
        &format!("import key.ssz --out k {OPTIONS}"),
        &[],
        "k",
    );
}
