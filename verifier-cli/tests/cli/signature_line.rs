//! `hq-verify signature` on the line that `hq-signer sign` prints.

use hq_circuits::{Committee, Kind, Member, PublicKey, SignatureLine, Suite, parse_signatures};
use hq_testkit::{Sandbox, fixture};
use serde_json::{Value, json};

/// `line` is member 1's signature at slot 3, and `N.json` is member N's `public.json`.
fn signed() -> (Sandbox, SignatureLine, PublicKey) {
    let sandbox = Sandbox::of("hq-verify");
    for name in ["committee.json", "signatures.jsonl"] {
        sandbox.write(name, std::fs::read(fixture("v1").join(name)).unwrap());
    }
    let (committee, _) = Committee::from_json(&sandbox.read("committee.json")).unwrap();
    for (at, member) in committee.members().iter().enumerate() {
        sandbox.write(&format!("{at}.json"), member.to_json(committee.suite()));
    }
    let key = committee.members()[1].public_key.clone();
    let vote = parse_signatures(&sandbox.read("signatures.jsonl")).remove(1).value.unwrap();
    sandbox.write("by-position", vote.to_string());
    let line = SignatureLine::by_key(&key, vote.slot, vote.message, vote.signature);
    sandbox.write("line", format!("{line}\n"));
    (sandbox, line, key)
}

#[test]
fn a_line_is_accepted_from_a_trusted_key_or_committee() {
    let (sandbox, line, key) = signed();
    let check = format!("signature --message {}", line.message);
    let by_hex = format!("--suite poseidon2 --public-key {key}");
    for (trust, member) in
        [("--signer 1.json", None), (&by_hex, None), ("--committee committee.json", Some(1))]
    {
        let verdict = json!({"accepted": true, "reason": null, "public_key": key, "member": member, "slot": 3});
        for input in ["line", "by-position", "--slot 3 - < line"] {
            assert_eq!(sandbox.ok(&format!("{check} --json {trust} {input}")).json(), verdict);
        }
    }
    let shown = sandbox.ok(&format!("{check} --committee committee.json line")).stdout;
    assert_eq!(shown, "accepted\nsigned at slot 3 by member 1\n");

    sandbox.write("hex", hq_circuits::encode_hex(&line.signature));
    let bare = format!("{check} {by_hex} --slot 3 --signature -");
    assert_eq!(sandbox.ok(&format!("{bare} < hex")).stdout, "accepted\n");
    sandbox.fails(&format!("{bare} < line"), 1, "with no --signature");
}

#[test]
fn a_keccak_line_counts_only_at_the_slot_in_its_signature() {
    let (sandbox, read) = (Sandbox::of("hq-verify"), |name| std::fs::read(fixture(name)).unwrap());
    sandbox.write("committee.json", read("v1/keccak/committee.json"));
    let mut line = parse_signatures(&read("v1/keccak/signatures.jsonl")).remove(5).value.unwrap();
    let check = format!("signature line --committee committee.json --message {}", line.message);
    sandbox.write("line", line.to_string());
    assert_eq!(sandbox.ok(&check).stdout, "accepted\nsigned at slot 1 by member 5\n");
    line.slot = 2;
    sandbox.write("line", line.to_string());
    sandbox.fails(&check, 1, "name slot 1, and it is given for slot 2");
}

#[test]
fn a_line_does_not_vouch_for_itself() {
    let (sandbox, line, key) = signed();
    let (message, other) = (line.message, "22".repeat(32));
    let strangers = Member::from_json(&sandbox.read("0.json")).unwrap().1;
    let strangers = Committee::new(Suite::Poseidon2, vec![strangers]).unwrap();
    sandbox.write("strangers.json", strangers.to_json());
    for (asked, status, cause) in [
        (format!("--message {message}"), 2, "--signer"),
        ("--signer 1.json".into(), 2, "--message"),
        (format!("--message {message} --public-key {key}"), 2, "--suite"),
        (format!("--message {message} --signer 1.json --suite lean"), 2, "cannot be used"),
        (format!("--message {message} --signer 0.json"), 1, &format!("public key is {key}, but")),
        (format!("--message {message} --committee strangers.json"), 1, "not in the committee"),
        (format!("--message {message} --signer 1.json --slot 4"), 1, "slot is 3, but"),
        (format!("--message {other} --signer 1.json"), 1, &format!("message is {message}, but")),
    ] {
        sandbox.fails(&format!("signature line {asked}"), status, cause);
    }
}

#[test]
fn a_line_that_agrees_with_the_options_must_still_verify() {
    let (sandbox, line, _) = signed();
    let (message, other) = (line.message.to_string(), "22".repeat(32));
    let honest: Value = serde_json::from_slice(&sandbox.read("by-position")).unwrap();
    for (field, value, asked) in [
        ("slot", json!(4), &message),
        ("member", json!(0), &message),
        ("message", json!(other), &other),
    ] {
        let mut forged = honest.clone();
        forged[field] = value;
        sandbox.write("forged", forged.to_string());
        let check = format!("signature forged --committee committee.json --message {asked} --json");
        let verdict = sandbox.run(&check, 1).json();
        assert_eq!((&verdict["accepted"], &verdict["member"]), (&json!(false), &Value::Null));
    }
}

#[test]
fn a_file_holds_one_line_however_it_was_saved() {
    let (sandbox, line, _) = signed();
    let check = format!("signature --signer 1.json --message {}", line.message);
    let (clean, windows) =
        (sandbox.ok(&format!("{check} line")), format!("\u{feff}{line}\r\n\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let pretty = format!("{:#}", serde_json::from_slice::<Value>(&sandbox.read("line")).unwrap());
    for saved in [utf16, windows.into_bytes(), pretty.into_bytes()] {
        sandbox.write("saved", saved);
        assert_eq!(sandbox.ok(&format!("{check} saved")).stdout, clean.stdout);
    }
    sandbox.write("cut", &line.to_string()[..500]);
    sandbox.fails(&format!("{check} cut"), 1, "cut:1: not valid JSON");
    sandbox.fails(&format!("{check} -"), 1, "no signature");
    sandbox.fails(&format!("{check} signatures.jsonl"), 2, "3 signatures");
    sandbox.fails(&format!("{check} missing"), 2, "missing");
}

#[test]
fn a_bpqs_line_takes_its_kind_from_the_trusted_file_and_gives_a_checkpoint() {
    let file = std::fs::read(fixture("vectors/poseidon2/bpqs.json")).unwrap();
    let file: Value = serde_json::from_slice(&file).unwrap();
    let cases = file["cases"].as_array().unwrap();
    let case = cases.iter().find(|case| case["name"] == "full-index-3").unwrap();
    let key = PublicKey::from_hex(Suite::Poseidon2, case["public_key"].as_str().unwrap()).unwrap();
    let sandbox = Sandbox::of("hq-verify");
    sandbox.write("public.json", Member::new(key, Kind::Bpqs).to_json(Suite::Poseidon2));
    sandbox.write("line", case.to_string());
    let check = "signature line --signer public.json --save-checkpoint known --message";
    sandbox.run(&format!("{check} {}", "5a".repeat(32)), 1);
    assert!(!sandbox.path("known").exists());
    sandbox.ok(&format!("{check} {}", case["message"].as_str().unwrap()));
    assert!(!sandbox.read("known").is_empty());
}
