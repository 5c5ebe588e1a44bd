//! The constraints between a row and the next. Each belongs to a [`Rule`], which names its forgery.

mod inputs;
mod one_time;
mod run;

use super::{Columns, Element, Row};

/// Each variant says what a forger could do without it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    /// Choose a hash's output.
    Permutation,
    /// Blend two steps in one row, so that one's constraints cancel the other's.
    OneStep,
    /// Use a digit above 7, or mix both children into one.
    Bits,
    /// Hash with free cells where the scheme has zeros.
    Padding,
    /// Hash under another key's parameter.
    Parameter,
    /// Hash at another slot, level or address, or in another role.
    Tweak,
    /// Show a signature on one message, or at one slot, and vote for another.
    Message,
    /// Pass a certificate for a user's signature, or the reverse.
    Role,
    /// Splice two chains, or skip or repeat a position.
    ChainLink,
    /// Count more steps than a chain has.
    ChainLength,
    /// Choose the sponge's capacity or header.
    Sponge,
    /// Absorb fewer or more than the 46 ends, or climb fewer or more than 32 levels.
    Count,
    /// Choose digits that are not the message hash's.
    Digits,
    /// Read the message hash plus p, or a hash that aborts.
    Canonical,
    /// Advance the chains of a signature seen before.
    TargetSum,
    /// Give a chain's end with no chain, or with another's.
    Ends,
    /// Enter a run halfway, or leave a step out.
    Order,
    /// Change the vote, the parameter or the one-time key along a run.
    Carry,
    /// Start a step from a node that the step before did not yield.
    Child,
    /// Turn where the slot does not.
    Direction,
    /// Open another scheme's key as an XMSS key, or with another parameter.
    Foreign,
    /// Use a BPQS node at another address than its own.
    Address,
    /// Sit under another kind or parameter than the signature's.
    Seat,
    /// Open a seat as an inner node of the committee's tree, or a node at another place.
    Roster,
}

/// Takes each constraint, which holds where its value is zero.
pub trait Sink<E: Element>: FnMut(Rule, E) {
    /// Where `when` is 1, `left` equals `right`.
    #[inline(always)]
    fn equal(&mut self, rule: Rule, when: E, left: &[E], right: &[E]) {
        assert_eq!(left.len(), right.len());
        left.iter().zip(right).for_each(|(&left, &right)| self(rule, when * (left - right)));
    }
}
impl<E: Element, S: FnMut(Rule, E)> Sink<E> for S {}

pub fn eval<E: Element>(row: &Row<E>, next: &Row<E>, zero: &mut impl FnMut(Rule, E)) {
    row.hash.check(|value| zero(Rule::Permutation, value));
    row.is.cells().iter().for_each(|&flag| zero(Rule::OneStep, flag * flag - flag));
    zero(Rule::OneStep, row.is.cells().iter().fold(E::ONE, |rest, &flag| rest - flag));
    for &bit in row.count.iter().chain(&row.bits).chain([&row.xmss]) {
        zero(Rule::Bits, bit * bit - bit);
    }
    inputs::eval(row, zero);
    one_time::chains(row, next, zero);
    one_time::sponge(row, next, zero);
    one_time::digits(row, next, zero);
    run::eval(row, next, zero);
}
