//! The bodies that the service takes votes from, up to their check: only the sample's votes count.

#![no_main]

use std::sync::LazyLock;

use hq_circuits::{Committee, SignatureLine, parse_signatures};
use hq_service::{attestations_from_json, attestations_from_ssz};

static COMMITTEE: LazyLock<Committee> = LazyLock::new(|| {
    Committee::from_json(include_bytes!("../../../fixtures/v1/committee.json")).unwrap().0
});
static SIGNED: LazyLock<Vec<SignatureLine>> = LazyLock::new(|| {
    let records = parse_signatures(include_bytes!("../../../fixtures/v1/signatures.jsonl"));
    records.into_iter().map(|record| record.value.unwrap()).collect()
});

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let from_ssz = attestations_from_ssz(body).unwrap_or_default();
    for records in [parse_signatures(body), attestations_from_json(body), from_ssz] {
        assert!(records.is_sorted_by_key(|record| record.line));
        let lines = records.into_iter().filter_map(|record| record.value.ok());
        for vote in hq_prover::check(&COMMITTEE, lines.collect()).into_iter().flatten() {
            let line =
                SignatureLine::by_member(vote.member, vote.slot, vote.message, vote.signature);
            assert!(SIGNED.contains(&line));
        }
    }
});
