//! For each bound on the sponge's blocks and the tree's levels, a false claim that it alone stops.

use hq_soundness::adapter::Adapter;
use hq_soundness::forgery::{Flaw, Forgery, Path};
use hq_suites::goldilocks::layout::RHO_AT;
use hq_suites::goldilocks::{F, word};
use hq_winterfell_air::permutation::CONSTANTS;
use hq_winterfell_air::row::HALVES;
use hq_winterfell_air::{Base, Columns};

use super::flaws::{add_up, forger};
use super::forger::{Forger, block, chain};
use super::{ONE, ZERO};

#[track_caller]
fn stopped_by_one_constraint(forger: Forger) {
    let forged = forger.forge();
    let rows = forged.cells.rows.0[0].iter().enumerate();
    let mut broken =
        Vec::from_iter(rows.flat_map(|(at, row)| forged.cells.judge(at, row.cells()).0));
    broken.dedup();
    assert!(!forged.is_true && broken.len() == 1, "{broken:?}");
    forged.assert_refused("Count", broken);
}

/// Chains 0 and 1 are left out, and seven bytes must use up the hash's first element.
#[test]
fn a_sponge_that_starts_at_block_1() {
    let late = forger(Flaw::None)
        .when(block(0), |row| (row.rest[0], row.bits) = (row.rest[0] * Base::new(256), [ZERO; 8]))
        .when(block(1), |row| {
            (row.is.leaf_first, row.is.leaf, row.needs[0]) = (ONE, ZERO, ZERO);
            let header = [&CONSTANTS.capacity[..], &row.par, &[row.leaf_tweak()]].concat();
            row.hash.input[..HALVES[1].start].copy_from_slice(&header);
        })
        .dropping(|row| block(0)(row) || chain(row).is_some_and(|chain| chain < 2))
        .settling_for(|&[first, second, third]| {
            word(first) >> 52 < 15 && add_up(&[F::new(word(first) << 8), second, third], 2..46, 200)
        });
    // The search for `rho` takes seconds to get here from 0.
    stopped_by_one_constraint(
        late.on(|is| is.sign, |row| row.hash.input[RHO_AT] = Base::new(1_880_251)),
    );
}

/// Chains 44 and 45 are left out, and the row after the sponge takes the byte that is left over.
#[test]
fn a_sponge_that_ends_at_block_22() {
    let early = forger(Flaw::None)
        .when(block(22), |row| {
            (row.is.leaf, row.is.leaf_last, row.needs[1]) = (ZERO, ONE, ZERO);
            row.hash.input[HALVES[1].clone()].fill(ZERO);
        })
        .skipping(block(23))
        .dropping(|row| chain(row).is_some_and(|chain| chain >= 44))
        .then(|rows| rows[24].rest[0] = Base::new(rows[23].rest[0].as_int() >> 8))
        .settling_for(|hash| add_up(hash, 0..44, 200));
    stopped_by_one_constraint(early);
}

/// At this slot, 31 halvings reach 0.
#[test]
fn a_tree_of_31_levels() {
    stopped_by_one_constraint(forger(Forgery::from(Path::EndsAt(31)).at(u32::MAX >> 1)));
}
