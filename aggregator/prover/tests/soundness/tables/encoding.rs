//! From the message hash to digits.

use hq_air::plonky3::Table::Wots;
use hq_air::plonky3::wots::REMAINDER_WEIGHTS;
use hq_scheme::koala::P;
use hq_scheme::koala::encoding::DIVISOR;

use super::refused;
use crate::forgery::{Encoding, Flaw, Forgery};
use crate::sites::Site;

const MESSAGE_HASH: Site = Site(Wots, "require message hash", 0);

fn with(flaw: Encoding) -> Forgery {
    Forgery::xmss(Flaw::Encoding(flaw))
}

#[test]
fn a_second_decomposition_of_the_hash() {
    refused(&with(Encoding::Remainder { element: 0, bit: 0 }), &[Site(Wots, "remainder bit", 0)]);
    // An element's top digit, less 8, wraps round the field.
    refused(&with(Encoding::Digit { digit: 7, bit: 2, by: -8 }), &[Site(Wots, "digit bit", 23)]);
}

#[test]
fn a_digit_above_7() {
    // It also asks for a run of fewer than no steps.
    let sites = [Site(Wots, "digit bit", 2), Site(Wots, "require run", 0)];
    refused(&with(Encoding::Digit { digit: 0, bit: 2, by: 8 }), &sites);
}

#[test]
fn a_sum_other_than_200() {
    for sum in [199, 201] {
        refused(&with(Encoding::Sum(sum)), &[Site(Wots, "target sum", 0)]);
    }
}

#[test]
fn digits_that_are_not_the_messages() {
    refused(&with(Encoding::Chosen), &[MESSAGE_HASH]);
}

/// A `rho` that both aborts and fits takes billions of hashes to find, so the hash is made up too.
/// The row differs from the one above in one cell, and meets one more objection.
#[test]
fn the_abort_value() {
    let largest = DIVISOR * (8u32.pow(8) - 1) + REMAINDER_WEIGHTS.iter().sum::<u32>();
    assert_eq!(largest, P - 2);
    refused(&with(Encoding::Abort), &[Site(Wots, "remainder bit", 0), MESSAGE_HASH]);
}

#[test]
fn another_slots_one_time_key() {
    refused(&with(Encoding::OtherSlot), &[Site(Wots, "require slot", 0)]);
}
