//! The facts that rows provide and require, summed as fractions (LogUp) in the auxiliary segment.
//!
//! A row requires a fact zero times or once, so no count wraps around the field. The verifier
//! provides the committee's root and requires every vote.

use hq_suites::goldilocks::encoding::CHAIN_END;
use winter_math::{ExtensionOf, FieldElement, batch_inversion};

use super::row::{HALVES, ROSTER_CHILDREN, TWEAK, number};
use super::{Base, Element, Public, Row};

const KINDS: usize = 3;
const MOST_FIELDS: usize = 9;
/// An offset for each kind of fact, and a weight for each field.
pub const CHALLENGES: usize = KINDS + MOST_FIELDS;
pub const FACTS_PER_ROW: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Chain,
    Node,
    Vote,
}

/// A kind, and its fields in groups.
#[derive(Clone, Copy)]
pub struct Fact<'a, F>(pub Kind, pub [&'a [F]; 3]);

/// `steps` hashes under `par`, the last of them with `tweak`, lead from some value to `end`.
fn chain<'a, F>(par: &'a [F], tweak_and_steps: &'a [F; 2], end: &'a [F]) -> Fact<'a, F> {
    Fact(Kind::Chain, [par, tweak_and_steps, end])
}

/// The committee's tree has `digest` at this depth and index.
fn node<'a, F>(depth_and_index: &'a [F; 2], digest: &'a [F]) -> Fact<'a, F> {
    Fact(Kind::Node, [depth_and_index, digest, &[]])
}

/// The key at this depth and index of the committee's tree signed.
fn vote<'a, F>(message: &'a [F], slot: &'a F, depth_and_index: &'a [F; 2]) -> Fact<'a, F> {
    Fact(Kind::Vote, [message, std::slice::from_ref(slot), depth_and_index])
}

/// Gives `send` each of the row's facts, with how often it provides it; −1 requires it.
#[inline(always)]
pub fn facts<F: Element>(row: &Row<F>, mut send: impl FnMut(F, Fact<'_, F>)) {
    let (is, input, digest) = (&row.is, &row.hash.input, row.hash.compressed());
    let place = [row.depth, row.index];
    send(is.chain_end, chain(&row.par, &[input[TWEAK], row.steps + F::ONE], &digest));
    // Else a key or a node stands in the committee's tree on the forger's word.
    send(-(is.seat + is.roster), node(&place, &digest));
    send(is.seat, vote(&row.message, &row.slot, &place));
    for side in 0..2 {
        let steps = F::of(CHAIN_END as u64) - number(row.digit_bits()[side]);
        let end = &input[HALVES[side].clone()];
        // Else a chain is shorter than its digit says, or is another chain.
        send(-row.needs[side], chain(&row.par, &[row.end_tweaks()[side], steps], end));
        let below = [row.depth + F::ONE, row.index + row.index + F::of(side as u64)];
        send(is.roster * row.shares[side], node(&below, &input[ROSTER_CHILDREN[side].clone()]));
    }
}

/// What the rows together must provide: every vote, less the root that they may require.
pub fn public_facts(public: &Public, mut send: impl FnMut(Base, Fact<'_, Base>)) {
    for one in &public.votes {
        send(Base::ONE, vote(&one.message, &one.slot, &[public.depth, one.member]));
    }
    // The root of a committee of one is its seat, which each vote requires.
    let uses = if public.depth == Base::ZERO { public.votes.len() } else { 1 };
    send(-Base::new(uses as u64), node(&[Base::ZERO; 2], &public.root));
}

/// What a row adds to the running sum, as a numerator and a denominator.
#[inline(always)]
pub fn of_row<F: Element, E: Element + ExtensionOf<F>>(row: &Row<F>, challenges: &[E]) -> (E, E) {
    let (mut top, mut bottom) = (E::ZERO, E::ONE);
    facts(row, |count, fact| {
        let print = fingerprint(fact, challenges);
        (top, bottom) = (top * print + ExtensionOf::<F>::mul_base(bottom, count), bottom * print);
    });
    (top, bottom)
}

/// Where the running sum must end.
pub fn total<E: Element>(public: &Public, challenges: &[E]) -> E {
    let (mut counts, mut prints) = (Vec::new(), Vec::new());
    public_facts(public, |count, fact| {
        counts.push(count);
        prints.push(fingerprint::<Base, E>(fact, challenges));
    });
    let terms = batch_inversion(&prints).into_iter().zip(counts);
    terms.fold(E::ZERO, |sum, (inverse, count)| sum + inverse.mul_base(count))
}

#[inline(always)]
fn fingerprint<F: FieldElement, E: FieldElement + ExtensionOf<F>>(
    fact: Fact<'_, F>,
    challenges: &[E],
) -> E {
    let (mut print, mut at) = (challenges[fact.0 as usize], KINDS);
    for group in fact.1 {
        for &field in group {
            print += ExtensionOf::<F>::mul_base(challenges[at], field);
            at += 1;
        }
    }
    print
}
