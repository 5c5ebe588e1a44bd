//! Honest openings are accepted, and are the same however they are computed.

use hq_binary::whir::{Round, Tuning, VARIABLES, Whir};

use crate::{Opening, plain};

fn open(tuning: Tuning, cells: usize) {
    let opening = Opening::tuned(tuning, cells);
    let proof = opening.prove();
    assert_eq!(opening.verify(&proof), Ok(()), "{tuning:?}, {cells} cells");
    assert!(proof.len() <= opening.whir.max_proof_bytes(), "{tuning:?}, {cells} cells");
}

#[test]
fn small_openings_are_accepted() {
    for tuning in Tuning::ALL {
        for cells in [1, 300, 8_191, 8_192, 8_193, 47_361] {
            open(tuning, cells);
        }
    }
    // Stripes longer than a batch.
    open(Tuning::Fast, 600_001);
}

#[test]
#[ignore = "takes a minute"]
fn an_opening_of_every_tuning_and_size_is_accepted() {
    for tuning in Tuning::ALL {
        VARIABLES.for_each(|variables| open(tuning, (1 << variables) - 5));
    }
}

#[test]
fn the_proof_is_that_of_the_plain_prover_on_plonky3s_domain() {
    // Several batches and runs, and a leaf of two limbs.
    let rounds = Round::from_rows(&[[1, 1, 3, 0, 30, 9], [5, 7, 3, 0, 9, 0]], 14);
    let long = Opening::new(Whir::with_rounds(9_000, rounds));
    for opening in [Opening::toy(), long, Opening::tuned(Tuning::Balanced, 47_361)] {
        let proof = opening.prove();
        assert_eq!(opening.verify(&proof), Ok(()));
        assert!(proof == plain::prove(&opening, None), "{:?}", opening.whir);
    }
}
