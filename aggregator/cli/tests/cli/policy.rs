//! What a proof is accepted for, and what it is not.

use hq_circuits::system::ProofFile;
use hq_circuits::{Claim, Committee, Kind, Message, Proof, Suite};
use serde_json::json;

use crate::sandbox::{Sandbox, edited, jsonl, message, signed, signed_in};

/// `proof.bin` holds 11 of 16 on `message(1)` at slot 5.
fn eleven_of_sixteen(suite: Suite) -> (Sandbox, Committee) {
    let (committee, lines) = signed_in(suite, 16, 5, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    sandbox.write("votes.jsonl", jsonl(&lines[..11]));
    sandbox.prove("votes.jsonl", 0);
    (sandbox, committee)
}

#[test]
fn eleven_of_sixteen_reach_eleven_and_two_thirds_and_no_more() {
    for &suite in Suite::ALL {
        let (sandbox, committee) = eleven_of_sixteen(suite);
        let (signed, other) = (message(1), message(2));
        for trust in ["--committee committee.json", &format!("--committee-id {}", committee.id())] {
            let verify = |rest: String, status| {
                sandbox.run(&format!("hq-verify proof proof.bin {trust} {rest}"), status)
            };
            for (threshold, status) in [
                ("11", 0),
                ("2/3", 0),
                ("weight:11", 0),
                ("12", 1),
                ("69%", 1),
                ("17", 2),
                ("0", 2),
            ] {
                verify(format!("--threshold {threshold} --message {signed}"), status);
            }
            verify(format!("--threshold 11 --message {other}"), 1).says("no claim on message");
            verify(format!("--threshold 11 --message {signed} --slot 6"), 1).says("at slot 6");
            verify("--threshold 11 --any-message --slot 6".into(), 1).says("no claim at slot 6");
            verify("--threshold 11".into(), 2);
            verify(format!("--threshold 11 --any-message --message {signed}"), 2);

            let verdict =
                verify(format!("--threshold 11 --message {signed} --slot 5 --json"), 0).json();
            let claim = json!({"slot": 5, "message": signed, "signers": Vec::from_iter(0..11), "weight": "11"});
            assert_eq!((&verdict["accepted"], &verdict["claims"]), (&json!(true), &json!([claim])));
            assert!(verdict["security_bits"].as_f64().unwrap() >= 120.0);
            let verdict = verify("--threshold 12 --any-message --json".into(), 1).json();
            assert_eq!((&verdict["accepted"], &verdict["claims"]), (&json!(false), &json!([])));
            assert!(verdict["reason"].as_str().unwrap().contains("needs 12 members"));
        }
    }
}

/// Each forged file is well formed and meets the policy, so only the STARK can refuse it.
#[test]
fn a_stark_holds_for_no_other_committee_or_claim() {
    for &suite in Suite::ALL {
        let (sandbox, committee) = eleven_of_sixteen(suite);
        let honest = Proof::from_bytes(&sandbox.read("proof.bin")).unwrap();
        let forge = |committee: &Committee, claims: Vec<Claim>, status| {
            let proof =
                ProofFile::draft(honest.circuit_version(), *committee.summary(), claims).unwrap();
            sandbox.write("committee.json", committee.to_json());
            sandbox.write(
                "proof.bin",
                proof.with_stark(honest.file().stark().to_vec()).unwrap().to_bytes(),
            );
            sandbox.verify("--threshold 1 --any-message", status)
        };
        let claim = |slot, byte, signers| Claim::new(slot, message(byte), signers).unwrap();
        forge(&committee, vec![claim(5, 1, 0..11)], 0);

        for claims in [
            vec![claim(6, 1, 0..11)],
            vec![claim(5, 2, 0..11)],
            vec![claim(5, 1, 0..12)],
            vec![claim(5, 1, 0..10)],
            vec![claim(5, 1, 1..12)],
            vec![claim(5, 1, 0..11), claim(6, 1, 0..11)],
        ] {
            forge(&committee, claims, 1).says("the STARK does not establish");
        }
        let other_kind = (suite.kinds().contains(&Kind::Bpqs))
            .then(|| edited(&committee, |members| members[15].kind = Kind::Bpqs));
        for other in [
            signed_in(suite, 17, 5, message(1)).0,
            edited(&committee, |members| members.swap(0, 1)),
            edited(&committee, |members| members.swap(14, 15)),
            edited(&committee, |members| members[0].weight = 2),
        ]
        .into_iter()
        .chain(other_kind)
        {
            forge(&other, vec![claim(5, 1, 0..11)], 1).says("the STARK does not establish");
            sandbox.write("proof.bin", honest.to_bytes());
            sandbox.verify("--threshold 1 --any-message", 1).says("is about committee");
        }
    }
}

#[test]
fn a_changed_missing_or_extra_byte_is_a_rejection() {
    for &suite in Suite::ALL {
        let (sandbox, _) = eleven_of_sixteen(suite);
        let file = sandbox.read("proof.bin");
        let flips =
            (0..160).step_by(7).chain((160..file.len()).step_by(file.len() / 16)).map(|at| {
                let mut changed = file.clone();
                changed[at] ^= 1;
                changed
            });
        let cuts =
            [0, 9, 120, file.len() / 2, file.len() - 1].map(|length| file[..length].to_vec());
        for changed in flips.chain(cuts).chain([[&file[..], &[0]].concat()]) {
            sandbox.write("proof.bin", changed);
            sandbox.verify("--threshold 1 --any-message", 1);
        }
    }
}

#[test]
fn eleven_copies_of_one_signature_count_as_one() {
    let (committee, lines) = signed(16, 5, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    sandbox.write("copies.jsonl", jsonl([&lines[3]; 11]));
    sandbox.prove("--threshold 11 copies.jsonl", 1).says("no claim reaches the threshold");
    assert!(!sandbox.path("proof.bin").exists());
    let report = sandbox.prove("--strict --json copies.jsonl", 0).json();
    assert_eq!((&report["claims"][0]["signers"], &report["repeated"]), (&json!([3]), &json!(10)));
    sandbox.verify("--threshold 2 --any-message", 1);
}

#[test]
fn claims_are_judged_one_by_one() {
    let (committee, first) = signed(4, 1, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    let release = Message::of_file(&b"release 1.0"[..]).unwrap();
    sandbox.write("release.tar", "release 1.0");
    sandbox.write("a.jsonl", jsonl(&first[..2]) + &jsonl(&signed(4, 2, message(1)).1[2..]));
    sandbox.write("b.jsonl", jsonl(&signed(4, 3, release).1[..3]));
    sandbox.prove("b.jsonl - < a.jsonl", 0);

    sandbox.verify(&format!("--threshold 3 --message {}", message(1)), 1).says("2 signers");
    sandbox.verify("--threshold 3 --file release.tar", 0);
    sandbox.verify("--threshold 3 --file - < release.tar", 0);
    sandbox.verify("--threshold 3 --any-message", 1);
    sandbox.verify("--threshold 3 --any-message --slot 3", 0);
    sandbox.verify("--threshold 2 --any-message", 0);

    let ran = sandbox.prove("--threshold 3 --json a.jsonl b.jsonl", 0);
    assert_eq!(ran.says("left out slot 1").json()["claims"].as_array().unwrap().len(), 1);
    sandbox.verify("--threshold 3 --any-message", 0);
}

#[test]
fn weights_add_up_past_64_bits() {
    let (committee, lines) = signed(4, 0, message(1));
    let committee = edited(&committee, |members| members[3].weight = u64::MAX);
    let sandbox = Sandbox::with_committee(&committee);
    sandbox.write("votes.jsonl", jsonl(&lines[2..]));
    sandbox.prove("--threshold 99% votes.jsonl", 0);
    sandbox.verify("--any-message --threshold weight:18446744073709551616", 0);
    sandbox.verify("--any-message --threshold weight:18446744073709551617", 1);
    let by_id = format!("hq-verify proof proof.bin --committee-id {}", committee.id());
    let verdict = sandbox.json(&format!("{by_id} --any-message --threshold 2/3"));
    assert_eq!(verdict["claims"][0]["weight"], "18446744073709551616");
}
