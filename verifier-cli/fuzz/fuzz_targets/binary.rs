//! The `keccak` suite's verifier: no panic, and only the sample is accepted.

#![no_main]

use hq_binary::Shape;
use hq_circuits::{Policy, Profile, Proof, Threshold};

const SAMPLE: &[u8] = include_bytes!("../../../fixtures/v1/keccak/small.bin");

// A changed statement mostly needs another shape, and so would stop before the protocol. Each input
// is therefore tried as it is, and with the shape that its own claims need.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(proof) = Proof::from_bytes(bytes) else { return };
    let anyone = Policy::any_message(Threshold::members(1).unwrap());
    assert_eq!(proof.verify(proof.committee_id(), &anyone).is_ok(), bytes == SAMPLE);

    let (file, mut stark) = (proof.file(), proof.file().stark().to_vec());
    let Ok(boundary) = hq_binary::boundary(&file.statement()) else { return };
    let shape = Shape::holding(Profile::Small, boundary.rows()).expect("every boundary has one");
    stark.splice(..stark.len().min(Shape::BYTES), shape.to_bytes());
    let Ok(reshaped) = file.clone().with_stark(stark).map(Proof::from) else { return };
    let verdict = reshaped.verify(proof.committee_id(), &anyone);
    assert_eq!(verdict.is_ok(), reshaped.to_bytes() == SAMPLE);
});
