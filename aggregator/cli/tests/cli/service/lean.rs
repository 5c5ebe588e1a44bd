//! The lean chain's containers, with the outside committee's votes.

use hq_circuits::{Committee, SignatureLine, decode_hex, encode_hex, parse_signatures};
use serde_json::{Value, json};

use super::harness::Server;
use crate::sandbox::{Sandbox, message, sampled, signed};

const SSZ: (&str, &str) = ("content-type", "application/octet-stream");
/// The `hash_tree_root` of the `AttestationData` that is all zeros.
const ROOT_OF_ZEROS: &str = "0xca909c56a34abf66a9ab8fe87b09a6a35d973564d1a32e462b2ffd9ee097a300";

/// The SSZ of a `State` with `committee` as its validators, after `slots` that finalized nothing.
pub fn state(committee: &Committee, slots: usize) -> Vec<u8> {
    let validators: Vec<u8> = (0u64..)
        .zip(committee.members())
        .flat_map(|(index, member)| {
            let key = member.public_key.to_bytes();
            [&key[..], &vec![0; key.len()], &index.to_le_bytes()].concat()
        })
        .collect();
    let count = committee.members().len();
    let bitlist = |bits: usize| [vec![0; bits / 8], vec![1 << (bits % 8)]].concat();
    let (roots, votes) = (vec![7; 32 * slots], bitlist(slots * count));
    let lists = [&roots[..], &bitlist(slots), &validators, &roots, &votes];
    let offset = |at: usize| 228 + lists[..at].iter().map(|list| list.len() as u32).sum::<u32>();
    let offsets = (0..lists.len()).flat_map(|at| offset(at).to_le_bytes());
    let mut state: Vec<u8> = [0; 208].into_iter().chain(offsets).collect();
    lists.iter().for_each(|list| state.extend_from_slice(list));
    state
}

#[test]
#[ignore = "needs ../shared/vectors"]
fn with_vectors_votes_in_all_three_forms_make_one_proof() {
    let vector = |name| hq_testkit::outside_vector(&format!("lean/{name}"));
    let (committee, lines) = (vector("committee.json"), vector("signatures.jsonl"));
    let lines: Vec<_> =
        parse_signatures(&lines).into_iter().map(|record| record.value.unwrap()).collect();
    let vectors: Value = serde_json::from_slice(&vector("attestations.json")).unwrap();
    let attested = vectors["attestations"]
        .as_array()
        .unwrap()
        .iter()
        .find(|case| case["name"] == "committee")
        .unwrap();
    let data = decode_hex(attested["ssz"].as_str().unwrap()).unwrap();
    let as_ssz = |line: &SignatureLine| {
        [&u64::from(line.member.unwrap()).to_le_bytes()[..], &data, &line.signature].concat()
    };
    let as_json = |line: &SignatureLine| json!({"validatorIndex": line.member, "data": attested["data"], "signature": encode_hex(&line.signature)});

    let sandbox = Sandbox::new();
    sandbox.write("committee.json", committee);
    let server = Server::start(&sandbox, "--threshold 16");
    let attest = |headers: &[_], body: Vec<u8>| {
        server.call("POST /v1/attestations", headers, body, 200).json()
    };
    assert_eq!(server.submit(&lines[..8])["accepted"], 8);
    assert_eq!(attest(&[SSZ], as_ssz(&lines[8]))["accepted"], 1);
    assert_eq!(attest(&[], lines[9..12].iter().flat_map(as_ssz).collect())["accepted"], 3);
    assert_eq!(
        attest(&[("content-type", "application/json")], as_json(&lines[12]).to_string().into())["accepted"],
        1
    );
    let mut other_data = as_json(&lines[13]);
    other_data["data"]["head"]["slot"] = json!("7");
    assert_eq!(attest(&[], other_data.to_string().into())["rejected"][0]["line"], 1);
    let rest = attest(&[], Value::from_iter(lines[12..].iter().map(as_json)).to_string().into());
    assert_eq!([&rest["accepted"], &rest["duplicate"]], [3, 1]);
    server.call("POST /v1/attestations", &[SSZ], &as_ssz(&lines[0])[1..], 400);

    let root = attested["hash_tree_root"].as_str().unwrap();
    sandbox.write("proof.bin", server.proof(123456, root.parse().unwrap()));
    sandbox.verify(&format!("--threshold 16 --slot 123456 --message {root}"), 0);
}

#[test]
fn a_committee_is_read_from_the_validator_registry() {
    let lean = |members| {
        Committee::new(
            hq_circuits::Suite::Lean,
            signed(members, 0, message(1)).0.members().to_vec(),
        )
        .unwrap()
    };
    let sandbox = Sandbox::new();
    sandbox.write("state.ssz", state(&lean(3), 0));
    let server = Server::spawn(&mut sandbox.command(
        "hq-aggregator serve --registry state.ssz --data data --listen 127.0.0.1:0 --log error",
    ));
    let mut next = state(&lean(4), 0);
    server.admin("PUT /v1/admin/committees/7", &[SSZ], &next, 200);
    for (slot, members) in [(6, 3), (7, 4)] {
        assert_eq!(
            server.get(&format!("/v1/committee?slot={slot}"), 200).json()["committee_id"],
            json!(lean(members).id())
        );
    }
    next[229 + 104] = 2;
    assert!(
        server
            .admin("PUT /v1/admin/committees/8", &[SSZ], &next, 400)
            .text()
            .contains("has index 2")
    );
    server.admin("PUT /v1/admin/committees/8", &[SSZ], &next[..200], 400);
}

#[test]
fn a_registry_of_32_byte_keys_is_a_keccak_committee_and_takes_its_votes() {
    let block = json!({"root": message(0), "slot": 0});
    let data = json!({"slot": 0, "head": block, "target": block, "source": block});
    let mut options = hq_keys::SampleOptions::new(14).first_signers(2);
    options.suite = hq_circuits::Suite::Keccak;
    options.message = hq_keys::SampleMessage::Same(ROOT_OF_ZEROS.parse().unwrap());
    let (committee, lines) = sampled(&options);
    let sandbox = Sandbox::new();
    // These 14 validators take as many bytes as 9 with keys of 52.
    sandbox.write("state.ssz", state(&committee, 3));
    let server = Server::spawn(&mut sandbox.command(
        "hq-aggregator serve --registry state.ssz --data data --listen 127.0.0.1:0 --log error",
    ));
    assert_eq!(server.get("/v1/committee", 200).json()["committee_id"], json!(committee.id()));

    let attest = |body: Vec<u8>| server.call("POST /v1/attestations", &[], body, 200).json();
    // And 668 such votes as many as 635 with signatures of 2,536.
    let receipt = attest([&[0; 136], &lines[0].signature[..]].concat().repeat(668));
    assert_eq!([&receipt["accepted"], &receipt["duplicate"]], [1, 667]);
    let vote = |bytes| json!({"validatorIndex": 1, "data": data, "signature": encode_hex(bytes)});
    assert_eq!(attest(vote(&lines[1].signature).to_string().into())["accepted"], 1);
    let receipt = attest(vote(&[0; 2536]).to_string().into());
    assert!(receipt["rejected"][0]["reason"].as_str().unwrap().contains("expected 2404"));
}
