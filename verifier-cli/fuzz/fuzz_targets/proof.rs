//! The proof file and its verification: one encoding, and nothing but the sample is accepted.

#![no_main]

use hq_circuits::{Policy, Proof, Threshold};

const SAMPLE: &[u8] = include_bytes!("../../../fixtures/v1/proof.bin");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(proof) = Proof::from_bytes(bytes) else { return };
    assert_eq!(proof.to_bytes(), bytes);
    // Trusting the proof's own committee lets every input reach the STARK.
    let anyone = Policy::any_message(Threshold::members(1).unwrap());
    assert_eq!(proof.verify(proof.committee_id(), &anyone).is_ok(), bytes == SAMPLE);
});
