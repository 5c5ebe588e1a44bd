//! Keys of the `keccak` suite. A tree takes seconds, so most tests start from the stored key.

mod keys;
mod others;
mod pledges;

use hq_committee::{SignatureLine, parse_signatures};

use crate::harness::Scratch;

/// The stored key's seed, in hex.
const SEED: &str = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";

/// The stored key in `folder`, recovered. It has signed at slot 3, and has its first two trees.
pub fn stored_key(scratch: &Scratch, folder: &str) {
    scratch.shell(&format!("cp -r \"$REPO/fixtures/keys/v3/keccak\" {folder}"));
    scratch.ok(&format!("recover --key {folder} --last-used-slot 3 --range all"));
}

fn with_stored_key() -> Scratch {
    let scratch = Scratch::new();
    stored_key(&scratch, "k");
    scratch
}

/// That key's signatures of the message `0x1111…`, at slots 3 and 300.
fn stored_lines() -> [SignatureLine; 2] {
    let file = std::fs::read(hq_testkit::fixture("keys/v3/keccak.jsonl")).unwrap();
    let lines = parse_signatures(&file).into_iter().map(|record| record.value.unwrap());
    Vec::from_iter(lines).try_into().unwrap()
}
