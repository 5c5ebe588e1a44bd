//! Every part of the statement, the suite and the shape enter the transcript before any challenge.

use std::collections::HashSet;

use hq_plonky3::{Circuit, Ext, Shape};
use hq_plonky3_air::records::Records;
use hq_soundness::honest::Signed;
use hq_soundness::statement::neighbours;
use hq_suites::KoalaSuite;
use hq_suites::koala::Digest;
use p3_challenger::FieldChallenger;

use crate::Cells;

fn first_challenge(suite: KoalaSuite, shape: Shape, digest: &Digest) -> Ext {
    Circuit::new(suite, shape, ()).unwrap().transcript(digest).sample_algebra_element()
}

#[test]
fn any_change_of_statement_suite_or_shape_changes_the_first_challenge() {
    let (mut seen, smallest) = (HashSet::new(), Shape::all().next().unwrap());
    for &suite in KoalaSuite::ALL {
        let statement = Signed::small(suite).statement;
        for other in neighbours::<Cells>(&statement).into_iter().chain([statement]) {
            let suite = crate::koala(other.suite);
            let digest = Records::new(&other).unwrap().digest(suite.hasher());
            assert!(seen.insert(first_challenge(suite, smallest, &digest)), "{other:?}");
        }
        for shape in Shape::all() {
            assert!(seen.insert(first_challenge(suite, shape, &Digest::default())), "{shape}");
        }
    }
}
