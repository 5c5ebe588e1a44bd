//! Every lie is refused, by the check that is there for it.

use hq_binary::channel::Refusal::{self, Check, Length};
use hq_binary::field::{Ext, F};
use hq_binary::whir::{Tuning, Whir};
use p3_field::PrimeCharacteristicRing;

use crate::Opening;
use crate::plain::{self, Lie};

const FALSE_OPENING: Result<(), Refusal> = Err(Check("the opening"));

#[test]
fn a_false_value_or_another_point_is_refused() {
    let new = || Opening::tuned(Tuning::Balanced, 20_001);
    let proof = new().prove();
    assert_eq!(new().verify(&proof), Ok(()));
    assert_eq!(Opening { value: new().value + Ext::ONE, ..new() }.verify(&proof), FALSE_OPENING);
    for coordinate in 0..new().point.len() {
        let mut moved = new();
        moved.point[coordinate] += Ext::ONE;
        assert_eq!(moved.verify(&proof), FALSE_OPENING, "coordinate {coordinate}");
    }
}

#[test]
fn a_far_word_a_false_sample_and_a_wrong_fold_are_refused_in_every_round() {
    let opening = Opening::toy();
    for lie in [Lie::FarWord, Lie::FalseSample, Lie::WrongFold] {
        for round in 0..3 {
            let verdict = opening.verify(&plain::prove(&opening, Some((lie, round))));
            assert_eq!(verdict, FALSE_OPENING, "{lie:?} in round {round}");
        }
    }
}

#[test]
fn a_nonce_one_bit_short_is_refused() {
    let opening = Opening::toy();
    for round in [0, 1] {
        let proof = plain::prove(&opening, Some((Lie::NoWork, round)));
        assert_eq!(opening.verify(&proof), Err(Check("a proof of work")));
    }
}

#[test]
fn a_cell_in_a_missing_stripe_is_refused() {
    let toy = Opening::toy();
    let past = toy.whir.stripes() << toy.whir.rounds()[0].log_stripe();
    let longer = Opening::new(Whir::with_rounds(past + 1, toy.whir.rounds().into()));
    assert_ne!(longer.cells[past], F::ZERO);
    // The sumcheck is over all of its cells, and the leaves have only the toy's stripes.
    let forged = Opening { whir: toy.whir, ..longer };
    assert_eq!(forged.verify(&plain::prove(&forged, None)), FALSE_OPENING);
}

#[test]
fn a_flipped_bit_in_any_byte_is_refused() {
    let opening = Opening::toy();
    let proof = opening.prove();
    for at in 0..proof.len() {
        let mut damaged = proof.clone();
        damaged[at] ^= 1 << (at / 8 % 8);
        assert!(opening.verify(&damaged).is_err(), "byte {at}");
    }
}

#[test]
fn a_proof_of_any_other_length_is_refused_for_its_length() {
    let opening = Opening::toy();
    let proof = opening.prove();
    for len in 0..proof.len() {
        let verdict = opening.verify(&proof[..len]);
        assert!(matches!(verdict, Err(Length(needed)) if needed > len), "{len}: {verdict:?}");
    }
    for zeros in [1, 8, 24] {
        let longer = [proof.clone(), vec![0; zeros]].concat();
        assert_eq!(opening.verify(&longer), Err(Length(proof.len())));
    }
}
