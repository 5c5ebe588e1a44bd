//! A one-time signature: its chains, the sponge over their ends, and the digits beside the sponge.

use hq_suites::goldilocks::encoding::{HASH_LEN, TARGET_SUM};
use hq_suites::goldilocks::tweak::POSITION_STRIDE;
use hq_suites::goldilocks::wots::{CAPACITY, LEAF_BLOCKS};

use super::{Rule, Sink};
use crate::permutation::CONSTANTS;
use crate::row::{HALVES, LEFT, TWEAK, number};
use crate::{Element, Row};

pub fn chains<E: Element>(row: &Row<E>, next: &Row<E>, zero: &mut impl Sink<E>) {
    let (goes_on, after) = (row.is.chain, &next.hash.input);
    let tweak = row.hash.input[TWEAK] + E::of(POSITION_STRIDE.into());
    zero.equal(Rule::ChainLink, goes_on, &[next.is.in_chain(), after[TWEAK]], &[E::ONE, tweak]);
    zero.equal(Rule::ChainLink, goes_on, &next.par, &row.par);
    zero.equal(Rule::ChainLink, goes_on, &after[LEFT], &row.hash.compressed());
    zero(Rule::ChainLength, next.steps - goes_on * (row.steps + E::ONE));
}

pub fn sponge<E: Element>(row: &Row<E>, next: &Row<E>, zero: &mut impl Sink<E>) {
    let (is, input, count) = (&row.is, &row.hash.input, number(&row.count));
    let goes_on = is.leaf_first + is.leaf;
    let header = [row.par[0], row.par[1], row.par[2], row.leaf_tweak()];
    zero.equal(Rule::Sponge, is.leaf_first, &input[..CAPACITY], &CONSTANTS.capacity.map(E::from));
    zero.equal(Rule::Sponge, is.leaf_first, &input[HALVES[0].clone()], &header);
    zero.equal(Rule::Sponge, goes_on, &next.hash.input[..CAPACITY], &row.hash.output()[..CAPACITY]);

    // Else the sponge starts late or ends early, and the chains left out are never hashed.
    zero(Rule::Count, is.leaf_first * count);
    zero(Rule::Count, goes_on * (number(&next.count) - count - E::ONE));
    zero(Rule::Count, is.leaf_last * (count - E::of(LEAF_BLOCKS as u64 - 1)));

    zero.equal(Rule::Ends, E::ONE, &row.needs, &row.expected_needs());
    zero(Rule::Ends, is.absorbs() * (row.end_tweak - row.expected_end_tweak()));
}

/// Each block takes the lowest byte of what is left, and every eighth uses up an element.
pub fn digits<E: Element>(row: &Row<E>, next: &Row<E>, zero: &mut impl Sink<E>) {
    let (is, [rest, second, third]) = (&row.is, row.rest);
    let (goes_on, top_byte) = (is.leaf_first + is.leaf, row.count[0] * row.count[1] * row.count[2]);
    zero.equal(Rule::Digits, is.encodes(), &next.rest, &row.hash.compressed()[..HASH_LEN]);
    let above = (E::ONE - top_byte) * next.rest[0].times(1 << 8);
    zero(Rule::Digits, is.absorbs() * (rest - number(&row.bits) - above));
    zero(Rule::Digits, goes_on * top_byte * (next.rest[0] - second));
    let waiting = [second + top_byte * (third - second), third];
    zero.equal(Rule::Digits, goes_on, &next.rest[1..], &waiting);

    // With a top nibble below 15, the eight bytes are an integer below p.
    let all_ones = row.bits[4] * row.bits[5] * row.bits[6] * row.bits[7];
    zero(Rule::Canonical, is.absorbs() * top_byte * all_ones);

    let sum = row.sum_after();
    zero(Rule::TargetSum, is.leaf_first * row.sum);
    zero(Rule::TargetSum, goes_on * (next.sum - sum));
    zero(Rule::TargetSum, is.leaf_last * (sum - E::of(TARGET_SUM as u64)));
}
