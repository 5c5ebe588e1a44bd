//! Bad signatures, bad files and limits in `hq-aggregator prove`.

use hq_circuits::{
    Committee, Kind, MAX_CLAIMS, MAX_MEMBERS, Member, PublicKey, SignatureLine, Suite,
};
use hq_keys::testing::SampleKey;
use hq_keys::{SampleMessage, SampleOptions};
use serde_json::json;

use crate::sandbox::{Ran, Sandbox, in_repository, jsonl, message, sampled, signed, signed_in};

#[test]
fn bad_signatures_are_named_and_do_not_stop_the_good() {
    let (committee, mut lines) = signed(8, 0, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    let key = |member: usize| &committee.members()[member].public_key;
    lines[1].signature[50] ^= 1;
    lines[2].member = Some(8);
    lines[3].public_key = Some(key(4).to_bytes());
    lines[4].signature.pop();
    lines[5] = SignatureLine::by_key(key(5), 0, message(1), lines[5].signature.clone());
    let text = jsonl(&lines[..6]) + "{\"member\": 6, \"slot\":\n\u{1b}[2J\n" + &jsonl(&lines[7..]);
    sandbox.write("votes.jsonl", text);

    sandbox.prove("--strict votes.jsonl", 1).says("6 signatures skipped");
    assert!(!sandbox.path("proof.bin").exists());
    let ran = sandbox.prove("--json votes.jsonl", 0);
    ran.says("votes.jsonl:2: skipped: member 1: the signature does not lead to this public key")
        .says("votes.jsonl:3: skipped: there is no member 8")
        .says("votes.jsonl:4: skipped: the signer is given as member 3")
        .says("votes.jsonl:5: skipped: member 4: the signature has 2535 bytes")
        .says("votes.jsonl:7: skipped: not valid JSON");
    let report = ran.json();
    assert_eq!(report["claims"][0]["signers"], json!([0, 5, 7]));
    assert_eq!(
        report["skipped"][5],
        json!({"file": "votes.jsonl", "line": 8, "reason": "not a JSON object"})
    );
    assert_eq!(report["proof_bytes"], sandbox.read("proof.bin").len());
    sandbox.verify("--threshold 3 --any-message", 0);
}

#[test]
fn a_command_that_cannot_run_leaves_every_file_alone() {
    let (committee, lines) = signed(2, 0, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    sandbox.write("votes.jsonl", jsonl(&lines));
    sandbox.write("empty.jsonl", "");
    let earlier = std::fs::read(in_repository("fixtures/v1/proof.bin")).unwrap();
    sandbox.write("proof.bin", &earlier);
    let to = |out| {
        sandbox.run(
            &format!("hq-aggregator prove --committee committee.json --out {out} votes.jsonl"),
            2,
        )
    };
    to("absent/proof.bin").says("cannot write");
    to("./votes.jsonl").says("--out is the input");
    sandbox.prove("empty.jsonl", 1).says("no valid signature");
    sandbox.prove("absent.jsonl", 2).says("absent.jsonl");
    sandbox.prove("--threshold 3 votes.jsonl", 2).says("the whole committee has 2 members");
    sandbox.prove("- - < votes.jsonl", 2).says("only one input");
    std::fs::File::create(sandbox.path("huge.jsonl")).unwrap().set_len((1 << 30) + 1).unwrap();
    sandbox.prove("huge.jsonl", 2).says("limit of 1 GiB");
    sandbox.write("committee.json", committee.to_json().replacen("weight", "wieght", 1));
    sandbox.prove("empty.jsonl", 2).says("a field \"wieght\" and no \"weight\"");
    sandbox.write("committee.json", &committee.to_json()[..100]);
    sandbox.prove("votes.jsonl", 2).says("committee.json: EOF");
    assert!(sandbox.read("proof.bin") == earlier);
    assert_eq!(sandbox.read("votes.jsonl"), jsonl(&lines).as_bytes());
}

#[test]
fn too_many_claims_are_refused_by_name() {
    let mut distinct = SampleOptions::new(MAX_CLAIMS + 1);
    distinct.message = SampleMessage::Distinct;
    let (committee, lines) = sampled(&distinct);
    let sandbox = Sandbox::with_committee(&committee);
    sandbox.write("votes.jsonl", jsonl(&lines));
    sandbox.prove("votes.jsonl", 1).says(&format!("at most {MAX_CLAIMS} claims"));
}

#[test]
fn the_last_member_of_the_largest_committee_proves_at_the_last_slot() {
    let (suite, slot, last) = (Suite::default(), u32::MAX, MAX_MEMBERS as u32 - 1);
    let key = SampleKey::new(suite, 0, 0, slot);
    let silent = (0..last).map(|at| PublicKey::from_bytes(suite, &at.to_le_bytes().repeat(13)));
    let keys = silent.map(Result::unwrap).chain([key.public_key()]);
    let members = keys.map(|key| Member::new(key, Kind::Xmss).with_weight(u64::MAX)).collect();
    let committee = Committee::new(suite, members).unwrap();
    let sandbox = Sandbox::with_committee(&committee);
    let line = SignatureLine::by_member(last, slot, message(1), key.sign(slot, &message(1)));
    sandbox.write("votes.jsonl", jsonl([&line]));
    sandbox.prove("votes.jsonl", 0);

    let (id, weight) = (committee.id(), u128::from(u64::MAX));
    let verify = format!("hq-verify proof proof.bin --committee-id {id} --any-message --json");
    let verdict = sandbox.run(&format!("{verify} --threshold weight:{weight}"), 0).json();
    let claim = &verdict["claims"][0];
    assert_eq!((&claim["slot"], &claim["signers"]), (&json!(slot), &json!([last])));
    sandbox.run(&format!("{verify} --threshold weight:{}", weight + 1), 1);
}

#[test]
fn too_many_goldilocks_signatures_are_refused_by_name() {
    let key = SampleKey::new(Suite::Goldilocks, 0, 0, 0);
    let members = vec![Member::new(key.public_key(), Kind::Xmss)];
    let sandbox = Sandbox::with_committee(&Committee::new(Suite::Goldilocks, members).unwrap());
    // Each takes 180 of the profile's 2^18 rows.
    let lines = (0..=(1u32 << 18) / 180).map(|at| {
        let message = at.to_le_bytes().repeat(8).as_slice().try_into().unwrap();
        SignatureLine::by_member(0, 0, message, key.sign(0, &message))
    });
    sandbox.write("votes.jsonl", jsonl(&lines.collect::<Vec<_>>()));
    sandbox.prove("--profile small votes.jsonl", 1).says("has room for 262144");
}

#[test]
fn too_many_keccak_signatures_are_refused_by_name() {
    let (committee, lines) = signed_in(Suite::Keccak, 4097, 0, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    sandbox.write("votes.jsonl", jsonl(&lines));
    sandbox.prove("votes.jsonl", 1).says("at most 4096 signatures, and there are 4097");
    assert!(!sandbox.path("proof.bin").exists());
}

#[test]
fn a_member_who_signed_two_messages_at_one_slot_is_reported() {
    let (committee, first) = signed(4, 7, message(1));
    let [second, third, later] =
        [(7, 2), (7, 3), (8, 1)].map(|(slot, byte)| signed(4, slot, message(byte)).1);
    let sandbox = Sandbox::with_committee(&committee);
    let mut framed = second[0].clone();
    framed.signature[50] ^= 1;
    sandbox.write("honest.jsonl", jsonl(first.iter().chain(&first).chain(&later)));
    sandbox.write("rival.jsonl", jsonl([&second[3], &third[3]]));
    sandbox.write("framed.jsonl", jsonl([&framed]));
    let found = json!([{"member": 3, "slot": 7}]);

    // The rival claims are left out, and still tell of the key.
    let ran = sandbox.prove("--json --threshold 3 honest.jsonl rival.jsonl framed.jsonl", 0);
    ran.says("member 3 signed different messages at slot 7; its key is broken");
    assert_eq!(ran.json()["equivocations"], found);
    sandbox.write("honest.bin", sandbox.read("proof.bin"));
    sandbox.proof_of("rival.bin", &second[3..]);
    let strict = |inputs: &str, status| {
        let options = "--strict --json --committee committee.json --out new.bin";
        sandbox.run(&format!("hq-aggregator {inputs} {options}"), status)
    };
    for inputs in [
        "prove honest.jsonl rival.jsonl",
        "merge honest.bin rival.bin",
        "merge honest.bin --signatures rival.jsonl",
    ] {
        assert_eq!(strict(inputs, 1).says("--strict forbids").json()["equivocations"], found);
        assert!(!sandbox.path("new.bin").exists());
    }
    let report = strict("merge honest.bin honest.bin --signatures honest.jsonl", 0).json();
    assert_eq!(report["equivocations"], json!([]));
}

#[cfg(target_os = "linux")]
#[test]
fn an_unknown_field_of_a_committee_takes_no_memory() {
    let (committee, _) = signed(1, 0, message(1));
    let (sandbox, field) = (Sandbox::new(), format!("\"notes\":[{}0],", "[0],".repeat(5 << 20)));
    for beside in ["\"suite\"", "\"kind\""] {
        sandbox.write("c.json", committee.to_json().replace(beside, &format!("{field}{beside}")));
        let mut limited = std::process::Command::new("sh");
        limited.args(["-c", "ulimit -d 100000 && exec \"$0\" committee \"$1\""]);
        limited.arg(sandbox.command("hq-verify").get_program()).arg(sandbox.path("c.json"));
        Ran::of(limited.env("RAYON_NUM_THREADS", "1"), 0).says("unknown field \"notes\"");
    }
}

#[test]
fn a_genesis_is_a_committee_and_the_chains_current_keys_are_named() {
    let (committee, mut lines) = signed_in(Suite::Lean, 2, 0, message(1));
    let keys = committee.members().iter().map(|member| format!("- {}\n", member.public_key));
    let sandbox = Sandbox::new();
    sandbox.write("config.yaml", format!("GENESIS_VALIDATORS:\n{}", keys.collect::<String>()));
    lines.extend([lines[0].clone(), lines[1].clone()]);
    (lines[2].public_key, lines[3].signature) = (Some(vec![7; 32]), vec![7; 2404]);
    sandbox.write("votes.jsonl", jsonl(&lines));
    sandbox
        .run("hq-aggregator prove --committee config.yaml --out proof.bin votes.jsonl", 0)
        .says("votes.jsonl:3: skipped: the public key has 32 bytes, the size in leanXMSS")
        .says(
            "votes.jsonl:4: skipped: member 1: the signature has 2404 bytes, the size in leanXMSS",
        );
    for trusted in ["--committee config.yaml", &format!("--committee-id {}", committee.id())] {
        sandbox.run(&format!("hq-verify proof proof.bin {trusted} --threshold 2 --any-message"), 0);
    }

    let key = message(7);
    sandbox.write("public.json", json!({"suite": "lean", "public_key": key}).to_string());
    sandbox.run("hq-signer committee --out c.json public.json", 2).says("leanXMSS");
    let signed = format!("--public-key {key} --slot 0 --message {key} --signature 00");
    sandbox.run(&format!("hq-verify signature --suite lean {signed}"), 1).says("leanXMSS");
}
