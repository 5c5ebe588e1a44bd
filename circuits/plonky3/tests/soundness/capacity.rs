//! What the planner is told is what the prover makes.

use hq_plonky3::prover::counted_rows;
use hq_plonky3_air::Table;
use hq_soundness::honest::Signed;
use hq_suites::KoalaSuite;
use hq_suites::provable::{PROVABLE_CERTIFICATES, PROVABLE_POSITION};

use crate::rows_of;

#[test]
fn the_rows_counted_are_the_rows_that_the_prover_makes() {
    for signed in
        KoalaSuite::ALL.iter().flat_map(|&suite| [Signed::scattered(suite), Signed::deepest(suite)])
    {
        let (counted, made) =
            (counted_rows(&signed.committee, &signed.member_signatures()), rows_of(&signed));
        assert_eq!(counted, Table::FLAT.map(|table| made.len(table)));
    }
}

#[test]
fn the_deepest_signatures_have_a_row_for_every_step() {
    let steps = u32::from(PROVABLE_POSITION) * (PROVABLE_CERTIFICATES + 1);
    for &suite in KoalaSuite::ALL {
        assert!(rows_of(&Signed::deepest(suite)).bpqs.len() > steps as usize);
    }
}
