//! The lean chain's containers, with the outside committee's votes.

use hq_circuits::{Committee, SignatureLine, decode_hex, encode_hex, parse_signatures};
use serde_json::{Value, json};

use super::harness::Server;
use crate::sandbox::{Sandbox, message, signed};

const SSZ: (&str, &str) = ("content-type", "application/octet-stream");

/// The SSZ of a `State` with `committee` as its validators, after `slots` that finalized nothing.
pub fn state(committee: &Committee, slots: usize) -> Vec<u8> {
    let validators: Vec<u8> = (0u64..)
        .zip(committee.members())
        .flat_map(|(index, member)| {
            [&member.public_key.to_bytes()[..], &[0; 52], &index.to_le_bytes()].concat()
        })
        .collect();
    state_of(&validators, committee.members().len(), slots)
}

fn state_of(validators: &[u8], count: usize, slots: usize) -> Vec<u8> {
    let bitlist = |bits: usize| [vec![0; bits / 8], vec![1 << (bits % 8)]].concat();
    let (roots, votes) = (vec![7; 32 * slots], bitlist(slots * count));
    let lists = [&roots[..], &bitlist(slots), validators, &roots, &votes];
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
fn the_chains_current_keys_and_signatures_are_refused_as_lean_xmss() {
    let sandbox = Sandbox::with_committee(&signed(1, 0, message(1)).0);
    let server = Server::start(&sandbox, "");
    let names = |said: &str, size: &str| {
        assert!(said.contains(&format!("has {size} bytes, the size in leanXMSS")), "{said}");
    };
    // 14 of these take as many bytes as 9 with keys of 52.
    for count in [1, 4, 14] {
        let validator = |index: u64| [&[9; 64][..], &index.to_le_bytes()].concat();
        let state = state_of(&Vec::from_iter((0..count).flat_map(validator)), count as usize, 3);
        names(&server.admin("PUT /v1/admin/committees/7", &[], &state, 400).text(), "32");
        sandbox.write("state.ssz", state);
        names(
            &sandbox.run("hq-aggregator serve --registry state.ssz --data other", 2).stderr,
            "32",
        );
    }

    for count in [1, 3] {
        let ssz = vec![0; count * (136 + 2404)];
        names(&server.call("POST /v1/attestations", &[SSZ], ssz, 400).text(), "2404");
    }
    let block = json!({"root": message(1), "slot": 0});
    let data = json!({"slot": 0, "head": block, "target": block, "source": block});
    let vote = json!({"validatorIndex": 0, "data": data, "signature": encode_hex(&[0; 2404])});
    let receipt = server.call("POST /v1/attestations", &[], vote.to_string(), 200).json();
    names(receipt["rejected"][0]["reason"].as_str().unwrap(), "2404");
}
