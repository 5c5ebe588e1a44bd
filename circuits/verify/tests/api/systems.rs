//! A proof's suite and circuit version pick one verifier, and no other takes its STARK.

use hq_circuits::system::{ProofFile, System, verifier};
use hq_circuits::{CIRCUIT_VERSION, MalformedProof, Policy, Proof, Rejection, Suite, VerifyError};
use hq_statement::Statement;

/// Where a file has its circuit version.
const VERSION_AT: usize = 10;

fn samples() -> Vec<Proof> {
    let read =
        |name| Proof::from_bytes(&std::fs::read(hq_testkit::fixture(name)).unwrap()).unwrap();
    [
        "v1/proof.bin",
        "v1/merged.bin",
        "v1/lean/vote/fast.bin",
        "v1/goldilocks/proof.bin",
        "v1/keccak/small.bin",
    ]
    .map(read)
    .into()
}

#[test]
fn a_stark_holds_under_its_own_suite_and_verifier_alone() {
    let samples = samples();
    let files: Vec<&ProofFile> = samples.iter().map(Proof::file).collect();
    for &suite in Suite::ALL {
        let of_suite = files.iter().find(|file| file.committee().suite() == suite).unwrap();
        let verifier = verifier(of_suite).unwrap();
        for (file, &named) in
            files.iter().flat_map(|file| Suite::ALL.iter().map(move |named| (file, named)))
        {
            let made_in = file.committee().suite();
            let verdict =
                verifier.verify(&Statement { suite: named, ..file.statement() }, file.stark());
            let same_system = System::of(suite, 1) == System::of(made_in, 1);
            assert_eq!(
                verdict.is_ok(),
                same_system && named == made_in,
                "{made_in} as {named}, by {suite}'s: {verdict:?}"
            );
        }
    }
}

#[test]
fn a_proof_keeps_its_versions_and_an_unknown_circuit_is_named() {
    for proof in samples() {
        assert_eq!((proof.format_version(), proof.circuit_version()), (1, 1));
        let newest = if [Suite::Goldilocks, Suite::Keccak].contains(&proof.committee().suite()) {
            1
        } else {
            CIRCUIT_VERSION
        };
        for version in [0, newest + 1, u16::MAX] {
            let mut bytes = proof.to_bytes();
            bytes[VERSION_AT..][..2].copy_from_slice(&version.to_le_bytes());
            assert_eq!(Proof::from_bytes(&bytes), Err(MalformedProof::CircuitVersion(version)));
        }
    }
}

#[test]
fn a_stark_of_circuit_1_is_refused_as_one_of_circuit_2() {
    for proof in &samples()[..3] {
        let mut bytes = proof.to_bytes();
        bytes[VERSION_AT] = 2;
        let anyone = Policy::any_message("1".parse().unwrap());
        let verdict = Proof::from_bytes(&bytes).unwrap().verify(proof.committee_id(), &anyone);
        assert!(
            matches!(verdict, Err(VerifyError::Rejected(Rejection::Invalid(_)))),
            "{verdict:?}"
        );
    }
}
