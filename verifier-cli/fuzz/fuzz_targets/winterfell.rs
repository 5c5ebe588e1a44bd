//! Winterfell's parser and verifier behind our screen: no panic, and only the sample is accepted.

#![no_main]

use hq_circuits::{Policy, Proof, Threshold};

const SAMPLE: &[u8] = include_bytes!("../../../fixtures/v1/goldilocks/proof.bin");

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let sample = Proof::from_bytes(SAMPLE).unwrap();
    // The claims stay the sample's, so that every input reaches the STARK.
    let stark = file.get(SAMPLE.len() - sample.file().stark().len()..).unwrap_or(file);
    let Ok(proof) = sample.file().clone().with_stark(stark.to_vec()).map(Proof::from) else {
        return;
    };
    let policy = Policy::any_message(Threshold::members(1).unwrap());
    assert_eq!(proof.verify(sample.committee_id(), &policy).is_ok(), proof == sample);
});
