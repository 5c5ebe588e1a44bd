//! The forgeries that are particular to the layout of Plonky3's tables, each proved and refused.

use hq_columns::Columns;
use hq_plonky3_air::rounds::SuiteRounds;
use hq_plonky3_air::{Table, chain, wots};
use hq_soundness::adapter::{self, Adapter, accepted};
use hq_soundness::forgery::{
    Chain, Encoding, Flaw, Forgery, Leaf, Outsider, Twist, Unsigned, carrying_slot,
};
use hq_suites::KoalaSuite;
use hq_suites::koala::encoding::{CHAINS, DIVISOR, STEPS};
use hq_suites::koala::{F, P};
use p3_field::PrimeCharacteristicRing;

use super::Cells;

#[track_caller]
fn refused(forgery: impl Into<Forgery>, objections: &str) {
    adapter::refused::<Cells>(forgery, objections);
}

#[test]
fn a_second_decomposition_of_the_hash_or_a_digit_above_7() {
    let largest = DIVISOR * (8u32.pow(8) - 1) + wots::REMAINDER_WEIGHTS.iter().sum::<u32>();
    assert_eq!(largest, P - 2, "bits cannot spell the abort value");
    refused(Encoding::Remainder { element: 0, bit: 0 }, "Wots remainder bit");
    // An element's top digit, less 8, wraps round the field.
    refused(Encoding::Digit { digit: 7, bit: 2, by: -8 }, "Wots digit bit 23");
    // This one also asks for a run of fewer than no steps.
    refused(Encoding::Digit { digit: 0, bit: 2, by: 8 }, "Wots digit bit 2, Wots require run");
}

#[test]
fn a_carry_where_the_tweak_has_none() {
    refused(Chain::FalseCarry, "Chain carry");
    refused(Chain::Whole(Twist::HighLimb), "Wots require run");
    refused(Chain::Earlier(Twist::HighLimb), "Chain require run");
}

#[test]
fn no_carry_where_the_tweak_has_one() {
    let carrying = |flaw| Forgery::xmss(flaw).at(carrying_slot(0, 7, 200));
    accepted::<Cells>(&carrying(Flaw::None));
    refused(carrying(Flaw::Chain(Chain::Earlier(Twist::HighLimb))), "Chain require run");
    refused(carrying(Flaw::Chain(Chain::Carries(vec![0; CHAINS]))), "Wots carry count");
}

#[test]
fn a_wrong_round_or_input_of_a_permutation() {
    refused(Chain::Round(55), "Chain checkpoint 55");
    refused(Leaf::Round(80), "Hash checkpoint 80");
    refused(Leaf::Swapped { before_the_sponge: false }, "Wots require sponge 0 1");
    refused(Leaf::FreeBlock(23), "Wots require sponge 23");
}

#[test]
fn a_row_for_a_digit_of_7() {
    for &suite in KoalaSuite::ALL {
        let mut forged = Cells::forge(suite.into(), &Flaw::None.into());
        let cells = &mut forged.cells;
        assert_eq!(cells.rows(Table::Chain).len(), STEPS);
        let row = *wots::Row::view(&cells.rows(Table::Wots)[0]);
        let index = row.digit_bits[..CHAINS].iter().position(|bits| *bits == [F::ONE; 3]).unwrap();

        let mut extra = *chain::Row::view(&cells.rows(Table::Chain)[0]);
        let offset = F::from_usize((index << 16) + (7 << 8));
        (extra.step.value, extra.step.tweak[0]) =
            (row.ends[index], row.context.chain_base[0] + offset);
        chain::trace::invert(std::slice::from_mut(&mut extra.step));
        chain::trace::complete(&mut extra, &SuiteRounds::of(suite).narrow);
        cells.rows_mut(Table::Chain).push(extra.cells().to_vec());
        forged.assert_refused("Chain provide run", index);
    }
}

#[test]
fn a_padding_row_that_provides_or_a_negative_count() {
    refused(Outsider::PaddingLeaf(1), "Roster padding is unused 1");
    refused(Outsider::PaddingRoot, "Statement padding is unused");
    refused(Outsider::NegativeRoot, "Roster active is a bit");
    refused(Unsigned::NegativeTwin, "Statement signer is a bit");
}

#[test]
fn a_record_added_or_left_out() {
    refused(Outsider::StrayRoot { cancelled: false }, "Statement provide prefix");
    refused(Outsider::SwappedRoot, "Statement require hash");
    refused(Unsigned::LastRecord { continues: true }, "Statement require prefix");
    refused(Unsigned::LastRecord { continues: false }, "Statement start 0 1 2 3 4 5 6 7");
    refused(Unsigned::NoRecord, "Statement row 0 is active, Statement provide prefix");
}
