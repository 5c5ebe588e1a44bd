//! What each step's permutation takes from its own row.

use hq_suites::goldilocks::PAR_LEN;
use hq_suites::goldilocks::bpqs::XMSS_NAME;
use hq_suites::goldilocks::roster::{LEAF_TAG, NODE_TAG};

use super::{Rule, Sink};
use crate::row::{HALVES, LEFT, MESSAGE, RIGHT, ROSTER_CHILDREN, SEAT_PAR, SUFFIX, TWEAK};
use crate::{Element, Row};

pub fn eval<E: Element>(row: &Row<E>, zero: &mut impl Sink<E>) {
    let (is, input) = (&row.is, &row.hash.input);
    let padding_from = [
        (is.in_chain(), LEFT.end),
        (is.seat, SEAT_PAR.end),
        (is.roster, ROSTER_CHILDREN[1].end),
        (is.joins_two(), RIGHT.end),
        (is.leaf_last, HALVES[1].start),
        (is.encodes(), SUFFIX + 1),
    ];
    for (at, &cell) in input.iter().enumerate().skip(LEFT.end) {
        let padded = padding_from.iter().filter(|(_, from)| at >= *from);
        zero(Rule::Padding, padded.fold(E::ZERO, |sum, (step, _)| sum + *step) * cell);
    }
    // A certificate's message is a digest, which is one element shorter.
    zero(Rule::Padding, is.certify * input[MESSAGE.end - 1]);

    let tweaked = is.encodes() + is.joins_two();
    zero.equal(Rule::Parameter, tweaked + is.in_chain(), &input[..PAR_LEN], &row.par);
    zero(Rule::Tweak, tweaked * input[TWEAK] - row.expected_tweak());

    zero.equal(Rule::Message, is.sign, &input[MESSAGE], &row.message);
    zero(Rule::Message, is.encodes() * input[SUFFIX] - row.expected_suffix());
    zero(Rule::Role, is.sign * row.fallback);
    zero.equal(Rule::Role, is.certify, &[row.xmss, row.fallback], &[E::ZERO, E::ONE]);

    zero(Rule::Foreign, is.foreign * (input[RIGHT.end - 1] - E::of(XMSS_NAME.into())));
    zero(Rule::Seat, is.seat * (input[0] - E::of(LEAF_TAG.into())));
    zero.equal(Rule::Seat, is.seat, &input[SEAT_PAR], &row.par);
    let header = [E::of(NODE_TAG.into()), row.depth, row.index];
    zero.equal(Rule::Roster, is.roster, &input[..header.len()], &header);
}
