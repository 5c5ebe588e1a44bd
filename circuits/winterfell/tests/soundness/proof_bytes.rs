//! Damage that only this system's encoding allows.

use hq_soundness::proof_bytes::Target;
use hq_statement::Profile;
use hq_suites::Suite;
use rayon::prelude::*;

use crate::Cells;

/// Winterfell's lengths and counts stand between its elements.
#[test]
#[ignore = "a verification for each of some 200,000 bytes"]
fn a_flipped_bit_in_every_byte() {
    let target = Target::new::<Cells>(Suite::Goldilocks, Profile::Small);
    (0..target.stark.len()).into_par_iter().for_each(|at| target.flip(8 * at + at % 7));
}
