//! Every released proof of this circuit verifies, and no damaged one does.

use std::ops::Range;

use hq_plonky3::Plonky3;
use hq_statement::{MAX_SIGNERS, ProofFile, StarkError, Statement, Verifier};
use hq_suites::Suite;
use hq_testkit::fixture;
use rayon::prelude::*;

/// The bytes of a STARK's shape. Each commitment's count of siblings follows.
const SHAPE: usize = 4;
const P: u32 = 0x7f00_0001;

fn sample(name: &str) -> ProofFile {
    let bytes = std::fs::read(fixture(name)).unwrap();
    ProofFile::from_bytes(&bytes, |_, _| Some(MAX_SIGNERS)).unwrap()
}

/// The smallest flat proof, and a merged one in the other suite.
fn flat_and_merged() -> [ProofFile; 2] {
    ["v1/poseidon2/vote/small.bin", "v1/lean/vote/merged.bin"].map(sample)
}

fn verdict_after(file: &ProofFile, damage: impl FnOnce(&mut Vec<u8>)) -> Result<f64, StarkError> {
    let mut stark = file.stark().to_vec();
    damage(&mut stark);
    Plonky3.verify(&file.statement(), &stark)
}

fn refuses_a_flipped_bit_in(file: &ProofFile, bytes: Range<usize>, step: usize) {
    bytes.into_par_iter().step_by(step).for_each(|at| {
        assert!(verdict_after(file, |stark| stark[at] ^= 1 << (at % 8)).is_err(), "byte {at}");
    });
}

#[test]
fn every_sample_verifies_with_120_bits() {
    let released = std::fs::read_to_string(fixture("released.sha256")).unwrap();
    let names = released.lines().map(|line| line.split_once("  ").unwrap().1);
    let names = names.filter(|name| name.starts_with("v1/") && name.ends_with(".bin"));
    let names = Vec::from_iter(
        names.filter(|name| !name.contains("goldilocks") && !name.contains("keccak")),
    );
    assert_eq!(names.len(), 20);
    for name in names {
        let file = sample(name);
        Plonky3.check_size(file.unverified_claims()).unwrap();
        let bits = Plonky3.verify(&file.statement(), file.stark());
        assert!(bits.as_ref().is_ok_and(|&bits| bits >= 120.0), "{name}: {bits:?}");
    }
}

#[test]
fn another_statement_is_refused() {
    let changes: [fn(&mut Statement); 10] = [
        |statement| statement.suite = Suite::Goldilocks,
        |statement| statement.committee_id[31] ^= 1,
        |statement| statement.root[0] ^= 1,
        |statement| statement.root[3] = 0xff,
        |statement| statement.members += 1,
        |statement| statement.claims[0].slot -= 1,
        |statement| statement.claims[0].message = [0; 32].into(),
        |statement| statement.claims[0].signers.push(3),
        |statement| statement.claims[0].signers.push(2),
        |statement| statement.claims[0].signers.truncate(2),
    ];
    for file in flat_and_merged() {
        for (index, change) in changes.iter().enumerate() {
            let mut statement = file.statement();
            change(&mut statement);
            assert!(Plonky3.verify(&statement, file.stark()).is_err(), "change {index}");
        }
    }
}

#[test]
fn a_flipped_bit_is_refused() {
    for file in flat_and_merged() {
        refuses_a_flipped_bit_in(&file, 0..16, 1);
        refuses_a_flipped_bit_in(&file, 16..file.stark().len(), 2003);
    }
}

#[test]
#[ignore = "a verification for each of some 25,000 elements"]
fn a_flipped_bit_in_every_element_is_refused() {
    let [flat, _] = flat_and_merged();
    refuses_a_flipped_bit_in(&flat, 0..flat.stark().len(), 3);
}

#[test]
fn another_length_is_refused() {
    for file in flat_and_merged() {
        let whole = file.stark().len();
        for length in (0..16).chain([whole / 2, whole - 1, whole + 1, 2 * whole]) {
            assert!(verdict_after(&file, |stark| stark.resize(length, 0)).is_err(), "{length}");
        }
        // The siblings are the only lists whose length the bytes give. A digest takes 31 bytes.
        let honest = u16::from_le_bytes([file.stark()[SHAPE], file.stark()[SHAPE + 1]]);
        for count in [0, honest - 1, honest + 1, u16::MAX] {
            let verdict = verdict_after(&file, |stark| {
                stark[SHAPE..][..2].copy_from_slice(&count.to_le_bytes());
                stark.resize(whole + 31 * usize::from(count) - 31 * usize::from(honest), 0);
            });
            assert!(verdict.is_err(), "{count} siblings");
        }
    }
}

#[test]
fn an_element_that_is_not_below_the_modulus_is_refused() {
    let [flat, _] = flat_and_merged();
    // This shape has three commitments.
    let first = SHAPE + 2 * 3;
    let verdict =
        verdict_after(&flat, |stark| stark[first..][..4].copy_from_slice(&P.to_le_bytes()));
    assert_eq!(verdict, Err(StarkError::Encoding));
}
