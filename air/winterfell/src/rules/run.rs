//! The run of rows from a message to a seat:
//!
//! ```text
//! run     = sign LEAF (TREE | bpqs) seat
//! bpqs    = [join | TREE foreign] (climb | certify LEAF)* [pair]
//! ```
//!
//! Each step but `sign` says what the row before it must be, so a seat vouches for a whole run.
//! A seat fixes the address below it, and so does each step: no address needs a range check but a
//! position, which only climbs can raise.

use hq_suites::goldilocks::PAR_LEN;
use hq_suites::goldilocks::xmss::HEIGHT;

use super::{Rule, Sink};
use crate::row::{LEFT, RIGHT, SEAT_ROOT, number};
use crate::{Columns, Element, Row};

pub fn eval<E: Element>(row: &Row<E>, next: &Row<E>, zero: &mut impl Sink<E>) {
    order(row, next, zero);
    carry(row, next, zero);
    child(row, next, zero);
    tree(row, next, zero);
    address(row, next, zero);
    // An XMSS key is the top of a tree, and every other top is a BPQS key.
    zero(Rule::Seat, next.is.seat * (next.hash.input[1] + row.is.tree_top - E::ONE));
}

fn order<E: Element>(row: &Row<E>, next: &Row<E>, zero: &mut impl Sink<E>) {
    let (was, is) = (&row.is, &next.is);
    let (xmss_leaf, bpqs_leaf) = (was.leaf_last * row.xmss, was.leaf_last * (E::ONE - row.xmss));
    let bpqs_node = bpqs_leaf + was.join + was.foreign + was.climb;
    let allowed_after = [
        (is.leaf_first, was.encodes()),
        (is.leaf + is.leaf_last, was.leaf_first + was.leaf),
        (is.in_tree(), xmss_leaf + was.tree),
        (is.join, bpqs_leaf * (E::ONE - row.fallback)),
        (is.foreign, was.tree_top),
        (is.climb + is.certify + is.pair, bpqs_node),
        (is.seat, was.tree_top + was.pair + bpqs_node),
    ];
    allowed_after
        .into_iter()
        .for_each(|(step, before)| zero(Rule::Order, step * (E::ONE - before)));
}

fn carry<E: Element>(row: &Row<E>, next: &Row<E>, zero: &mut impl Sink<E>) {
    let is = &next.is;
    let same_run = is.absorbs() + is.joins_two() + is.certify + is.seat;
    zero.equal(Rule::Carry, same_run, &next.message, &row.message);
    zero(Rule::Carry, same_run * (next.slot - row.slot));
    zero.equal(Rule::Carry, same_run - is.foreign, &next.par, &row.par);
    zero.equal(Rule::Carry, is.absorbs(), &[next.xmss, next.fallback], &[row.xmss, row.fallback]);
    zero.equal(Rule::Carry, is.absorbs() + is.join, next.at.cells(), row.at.cells());
    zero.equal(Rule::Foreign, is.foreign, &next.hash.input[RIGHT][..PAR_LEN], &row.par);
}

fn child<E: Element>(row: &Row<E>, next: &Row<E>, zero: &mut impl Sink<E>) {
    let (is, input, digest) = (&next.is, &next.hash.input, row.digest());
    let either = is.in_tree() + is.pair;
    let turned = either * next.bits[0];
    let (left, right) = (either - turned + is.join + is.foreign + is.certify, turned + is.climb);
    for (i, &child) in digest.iter().enumerate() {
        let off = |start: usize| input[start + i] - child;
        let placed = left * off(LEFT.start) + right * off(RIGHT.start);
        zero(Rule::Child, placed + is.seat * off(SEAT_ROOT.start));
    }
}

/// 32 halvings take the slot to 0, so the directions are its bits.
fn tree<E: Element>(row: &Row<E>, next: &Row<E>, zero: &mut impl Sink<E>) {
    let (was, level, climbs) = (&row.is, number(&row.count), next.is.in_tree());
    zero(Rule::Count, climbs * (number(&next.count) - was.tree * (level + E::ONE)));
    // Else a low slot, which fewer halvings take to 0, gets by with a shorter path.
    zero(Rule::Count, was.tree_top * (level - E::of(HEIGHT as u64 - 1)));
    let below = was.tree * row.index + was.leaf_last * row.slot;
    zero(Rule::Direction, climbs * (next.index + next.index + next.bits[0] - below));
    zero(Rule::Direction, was.tree_top * row.index);
}

fn address<E: Element>(row: &Row<E>, next: &Row<E>, zero: &mut impl Sink<E>) {
    let (is, at, below) = (&next.is, &next.at, row.at.cells());
    zero.equal(Rule::Address, is.climb, below, &[at.side, at.block, at.position + E::ONE]);
    zero(Rule::Address, is.climb * (row.at.position - number(&next.bits)));
    zero.equal(Rule::Address, is.certify, below, &[at.side, at.block + E::ONE, E::ZERO]);
    zero.equal(Rule::Address, is.pair, below, &[next.bits[0] + E::ONE, E::ZERO, E::ZERO]);
    let one_scheme = is.seat * (E::ONE - row.is.tree_top - row.is.pair);
    zero.equal(Rule::Address, one_scheme, below, &[E::ZERO; 3]);
}
