//! A lean chain's genesis `config.yaml`.

use hq_committee::{Committee, Member};
use hq_scheme::{Kind, PublicKey, Suite};

/// Digits alone, which YAML would take for a number.
fn key(number: u8) -> String {
    format!("{number:02}").repeat(52)
}

fn genesis(validator: impl Fn(String, String) -> String) -> String {
    let validators: String = (1..=3).map(|at| validator(key(at), key(10 + at)) + "\n").collect();
    format!(
        "# Genesis Settings\nGENESIS_TIME: 1763712794\nACTIVE_EPOCH: 10\nVALIDATOR_COUNT: 3\n\n\
         GENESIS_VALIDATORS:\n{validators}"
    )
}

fn two_keys_each() -> String {
    genesis(|a, p| format!("  - attestation_pubkey: \"{a}\"\n    proposal_pubkey: \"{p}\""))
}

#[test]
fn every_form_gives_the_attestation_keys_in_order() {
    let member = |at: u8| {
        let key = PublicKey::from_hex(Suite::Lean, &key(at + 1)).unwrap();
        Member::new(key, Kind::Xmss).with_name(format!("validator-{at}"))
    };
    let expected = Committee::new(Suite::Lean, (0..3).map(member).collect()).unwrap().to_json();
    for text in [
        two_keys_each(),
        format!("---\n{}", two_keys_each().replace("VALIDATOR_COUNT: 3", "NUM_VALIDATORS: '3'")),
        genesis(|a, p| format!("- proposal_public_key: 0x{p}\n  attestation_public_key: 0x{a}")),
        genesis(|a, _| format!("    - \"{a}\"")),
        genesis(|a, _| format!("- {a} # a comment")),
    ] {
        for bytes in crate::resaved(&text) {
            let (committee, warnings) = Committee::read(&bytes[..]).expect(&text);
            assert_eq!((committee.to_json(), warnings), (expected.clone(), vec![]));
        }
    }
}

#[test]
fn keys_of_32_bytes_make_a_keccak_committee() {
    let text = genesis(|a, p| format!("- attestation_pubkey: {a:.64}\n  proposal_pubkey: {p:.64}"));
    let (committee, _) = Committee::read(text.as_bytes()).unwrap();
    assert_eq!(committee.suite(), Suite::Keccak);
    assert_eq!(committee.members()[2].public_key.to_bytes(), [3; 32]);
    let mixed = text.replace(&key(2)[..64], &key(2));
    let error = Committee::read(mixed.as_bytes()).unwrap_err().to_string();
    assert!(error.contains("member 1: bad public_key: the public key has 52 bytes, expected 32"));
}

#[test]
fn a_genesis_that_is_no_committee_is_refused_with_its_cause() {
    let whole = two_keys_each();
    for (text, cause) in [
        (
            whole.replace(&key(2), &"ab".repeat(32)),
            "member 1: bad public_key: the public key has 32 bytes, the size in leanXMSS",
        ),
        (whole.replace(&key(2), &key(1)), "members 0 and 1 have the same public key"),
        (whole[..whole.rfind("  - ").unwrap()].into(), "counts 3 validators, but lists 2"),
        (whole.replace("attestation_pubkey", "pubkey"), "attestation_pubkey"),
        (genesis(|a, _| format!("- \"{a}\"")) + "- [1]\n", "line 10"),
        ("\n".into(), "the file is empty"),
        (format!("{whole}{whole}"), "duplicate"),
        ("GENESIS_TIME: 1\nVALIDATOR_COUNT: 3\n".into(), "which lists GENESIS_VALIDATORS"),
        (format!("GENESIS_VALIDATORS: []\nNUM_VALIDATORS: {}", "x".repeat(1 << 20)), "line 2"),
    ] {
        let error = Committee::from_json(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(cause) && error.len() < 400, "{error:.400}");
    }
    let error = Member::from_json(whole.as_bytes()).unwrap_err().to_string();
    assert!(error.contains("it is a whole committee"), "{error}");
}
