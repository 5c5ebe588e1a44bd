//! The chains.

use hq_air::plonky3::Table::{self, Wots};
use hq_air::plonky3::columns::Columns;
use hq_air::plonky3::rounds::SuiteRounds;
use hq_air::plonky3::{chain, wots};
use hq_circuits::stark::verify;
use hq_scheme::koala::F;
use hq_scheme::koala::encoding::{CHAINS, STEPS};
use p3_field::PrimeCharacteristicRing;

use super::{accepted, refused};
use crate::dishonest::{prove, refused_by_the_tables};
use crate::forger::{Forged, forge};
use crate::forgery::{Chain, Flaw, Forgery, Twist, carrying_slot};
use crate::sites::Site;

const STEP_BEFORE: Site = Site(Table::Chain, "require run", 0);
const WHOLE_RUN: Site = Site(Wots, "require run", 0);

fn with(flaw: Chain) -> Forgery {
    Forgery::xmss(Flaw::Chain(flaw))
}

fn twisted(how: Twist) {
    refused(&with(Chain::Whole(how)), &[WHOLE_RUN]);
    refused(&with(Chain::Earlier(how)), &[STEP_BEFORE]);
}

#[test]
fn a_skipped_step() {
    refused(&with(Chain::SkippedFirst), &[Site(Table::Chain, "first step", 0)]);
    refused(&with(Chain::SkippedMiddle), &[STEP_BEFORE]);
    refused(&with(Chain::Short), &[WHOLE_RUN]);
}

#[test]
fn a_repeated_step() {
    refused(&with(Chain::Repeated), &[STEP_BEFORE]);
}

#[test]
fn a_spliced_step() {
    refused(&with(Chain::Spliced), &[STEP_BEFORE]);
}

#[test]
fn a_wrong_chain_in_the_tweak() {
    twisted(Twist::Chain);
}

#[test]
fn a_wrong_position_in_the_tweak() {
    twisted(Twist::Position);
}

#[test]
fn a_wrong_slot_in_the_tweak() {
    twisted(Twist::Slot);
    twisted(Twist::HighLimb);
}

#[test]
fn a_wrong_parameter() {
    twisted(Twist::Parameter);
}

#[test]
fn a_carry_where_the_tweak_has_none() {
    refused(&with(Chain::FalseCarry), &[Site(Table::Chain, "carry", 0)]);
}

#[test]
fn no_carry_where_the_tweak_has_one() {
    let slot = carrying_slot(0, 7, 200);
    accepted(&Forgery::xmss(Flaw::None).at(slot));
    refused(&with(Chain::Earlier(Twist::HighLimb)).at(slot), &[STEP_BEFORE]);
    refused(&with(Chain::Carries(vec![0; CHAINS])).at(slot), &[Site(Wots, "carry count", 0)]);
}

#[test]
fn a_wrong_round_of_the_narrow_permutation() {
    refused(&with(Chain::Round(55)), &[Site(Table::Chain, "checkpoint", 55)]);
}

#[test]
fn no_row_for_a_digit_below_7() {
    refused(&with(Chain::FreeEnd(45)), &[Site(Wots, "require run", 45)]);
}

#[test]
fn a_row_for_a_digit_of_7() {
    for &suite in crate::PLONKY3_SUITES {
        let Forged { statement, mut cells, .. } = forge(suite, &Forgery::xmss(Flaw::None));
        assert_eq!(cells.rows(Table::Chain).len(), STEPS);
        let row = *wots::Row::view(&cells.rows(Wots)[0]);
        let index = row.digit_bits[..CHAINS].iter().position(|bits| *bits == [F::ONE; 3]).unwrap();

        let mut extra = *chain::Row::view(&cells.rows(Table::Chain)[0]);
        let offset = F::from_usize((index << 16) + (7 << 8));
        (extra.step.value, extra.step.tweak[0]) =
            (row.ends[index], row.context.chain_base[0] + offset);
        chain::trace::invert(std::slice::from_mut(&mut extra.step));
        chain::trace::complete(&mut extra, &SuiteRounds::of(suite).narrow);
        cells.rows_mut(Table::Chain).push(extra.cells().to_vec());
        assert_eq!(cells.objections(), [Site(Table::Chain, "provide run", 0)].into());
        assert_eq!(verify(&statement, &prove(&cells)), refused_by_the_tables());
    }
}
