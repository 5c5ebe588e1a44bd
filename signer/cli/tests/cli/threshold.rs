//! `hq-signer threshold`, with each party a process of its own.

use std::process::Child;
use std::thread::sleep;
use std::time::{Duration, Instant};

use hq_committee::{Committee, parse_signatures};
use hq_scheme::{Signed, verify};
use hq_testkit::Ran;
use hq_threshold::loopback_address;

use crate::harness::{Scratch, line, message};

const IDENTITIES: &str = "0/identity.json 1/identity.json 2 3";

fn init(scratch: &Scratch, name: &str, password: &str) {
    let address = loopback_address().unwrap();
    scratch.ok(&format!("threshold init --out {name} --address {address} {password}"));
}

/// Party 0 has a password.
fn start(scratch: &Scratch, parties: &[usize], command: &str) -> Vec<Child> {
    let start = |&party: &usize| {
        let password = if party == 0 { " --password-file pw" } else { "" };
        scratch.start(&format!("threshold {command} --party {party}{password}"))
    };
    parties.iter().map(start).collect()
}

#[track_caller]
fn finish(children: Vec<Child>, status: i32) -> Vec<Ran> {
    let outputs: Vec<_> = children.into_iter().map(Ran::after).collect();
    assert!(outputs.iter().all(|ran| ran.status == Some(status)), "{outputs:?}");
    outputs
}

fn four_parties() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("pw", "correct horse\n");
    init(&scratch, "0", "--password-file pw");
    ["1", "2", "3"].iter().for_each(|name| init(&scratch, name, "--no-password"));
    scratch
}

#[test]
fn the_demo_signs_both_ways_in_both_suites() {
    let scratch = Scratch::new();
    for protocol in ["dealer", "mpc"] {
        for (suite, slot) in [("poseidon2", 0), ("lean", 1201)] {
            let options = format!("--protocol {protocol} --suite {suite} --slot {slot}");
            let report = scratch.json(&format!("threshold demo --out out {options}"));
            let committee = Committee::from_json(&scratch.read("out/committee.json")).unwrap().0;
            assert_eq!(report["committee_id"], committee.id().to_string());
            let line =
                parse_signatures(&scratch.read("out/signatures.jsonl")).remove(0).value.unwrap();
            let (member, message) = (&committee.members()[0], &[0x11; 32].into());
            let (kind, key, signature) = (member.kind, &member.public_key, &line.signature[..]);
            verify(suite.parse().unwrap(), &Signed { kind, key, slot, message, signature })
                .unwrap();
        }
    }
    scratch.fails("threshold demo --protocol mpc --out no --suite goldilocks", 2, "not goldilocks");
}

#[test]
fn operators_survive_a_killed_party_and_sign_without_it() {
    let scratch = four_parties();
    let range = "--first-slot 31 --slots 34";
    let made = scratch
        .json(&format!("threshold cluster --out c.json --protocol mpc {range} {IDENTITIES}"));
    assert_eq!(
        scratch.json("threshold inspect --cluster c.json")["cluster_id"],
        made["cluster_id"]
    );
    let keygen = "keygen --cluster c.json --json";
    let mut children = start(&scratch, &[0, 1, 2, 3], keygen);
    let deadline = Instant::now() + Duration::from_secs(120);
    while !scratch.path("3/unfinished/leaves/0.bin").exists() {
        assert!(Instant::now() < deadline);
        sleep(Duration::from_millis(2));
    }
    let mut killed = children.remove(3);
    killed.kill().and_then(|()| killed.wait()).unwrap();
    let outputs = finish(children, 1);
    assert!(outputs.iter().any(|output| output.stderr.contains("party 3 closed its connection")));
    scratch.fails("threshold inspect --party 1", 2, "no finished key");
    finish(start(&scratch, &[0, 1, 2, 3], keygen), 0);

    let committee = |member| scratch.json(&format!("committee --out committee.json {member}"));
    assert_eq!(committee("0"), committee("3/key/public.json"));

    let up = &[0, 1, 2];
    finish(start(&scratch, up, "prepare --first-slot 64 --slots 1 --without 3"), 0);
    for slot in [40, 64] {
        let sign = format!("sign --slot {slot} --message {} --grace 2", message(1));
        for output in finish(start(&scratch, up, &sign), 0) {
            assert!(scratch.verifies("0/key", &line(&output).unwrap()));
            output.says("warning: party 3 did not answer");
        }
    }
    let status = scratch.json("threshold inspect --party 0");
    assert_eq!((&status["last_used_slot"], &status["prepared"][0][0]), (&64.into(), &64.into()));

    let sign = |party| format!("threshold sign --party {party} --slot 64 --message {}", message(2));
    scratch.fails(&sign(1), 1, "slot 64 is already used");
    scratch.fails(&format!("{} --timeout 0.2 --grace 0", sign(3)), 1, "only 1 of the 3 parties");
    scratch.fails(&format!("{} --no-password", sign(0)), 2, "wrong password");
    scratch.fails(&format!("sign --key 1 --slot 64 --message {}", message(2)), 2, "threshold sign");
}

#[test]
fn the_helpers_storage_is_printed_and_an_absurd_one_refused() {
    let scratch = four_parties();
    (4..7).for_each(|name| init(&scratch, &name.to_string(), "--no-password"));
    let cluster = format!(
        "threshold cluster --out c.json --protocol dealer --dealer 5/identity.json \
         --helper 6/identity.json {IDENTITIES} 4/identity.json"
    );
    scratch.fails(&format!("{cluster} --quorum 3 --faults 1"), 2, "2q > n + t");
    let output = scratch.ok(&format!("{cluster} --quorum 3 --slots 1048576"));
    output.says("one corrupt party can make a slot sign twice");
    let deal = "threshold deal --party 5 --cluster c.json --out store";
    scratch.fails(deal, 2, "the helper stores 126.88 GiB");
    scratch.fails(deal, 2, "the limit is 64 GiB");
}
