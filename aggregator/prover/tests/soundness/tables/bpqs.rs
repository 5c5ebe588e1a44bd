//! The steps of a BPQS signature.

use hq_air::plonky3::Table::{self, Wots};
use hq_scheme::koala::bpqs::Role;

use super::{accepted, refused};
use crate::forgery::Rule::{Certify, Climb, Join, Last, PairLeft, PairRight, Xmss};
use crate::forgery::{At, Bpqs, Flaw, Forgery, Link};
use crate::sites::Site;

const TOP: At = At(0, 0, 0);
const ONE_TIME: Site = Site(Table::Bpqs, "require one-time", 0);
const OTHER_KEY: [Site; 2] = [ONE_TIME, Site(Wots, "provide one-time", 0)];
const LEFT_OVER: Site = Site(Table::Bpqs, "provide node", 0);
const OTHER_PLACE: [Site; 2] = [Site(Table::Bpqs, "require node", 0), LEFT_OVER];

const TWO_BLOCKS: [Link; 3] =
    [Link(Last, At(0, 1, 0)), Link(Certify, At(0, 0, 1)), Link(Climb, TOP)];

fn two_blocks(step: usize, flaw: Bpqs) -> Forgery {
    Forgery::bpqs(&TWO_BLOCKS, Flaw::Bpqs(step, flaw))
}

fn steps(links: &[Link]) -> Forgery {
    Forgery::bpqs(links, Flaw::None)
}

#[test]
fn every_rule_without_a_flaw_is_accepted() {
    accepted(&steps(&TWO_BLOCKS));
    accepted(&steps(&[Link(Xmss, At(1, 0, 0)), Link(PairLeft, TOP)]));
    accepted(&steps(&[Link(Join, At(2, 0, 0)), Link(PairRight, TOP)]));
}

#[test]
fn a_fallback_keys_signature_passed_as_a_messages() {
    refused(&two_blocks(0, Bpqs::SignedAs(Role::Fallback, At(0, 1, 0))), &OTHER_KEY);
}

#[test]
fn a_messages_signature_passed_as_a_certificate() {
    refused(&two_blocks(1, Bpqs::SignedAs(Role::Message, At(0, 0, 1))), &OTHER_KEY);
}

#[test]
fn a_key_at_a_wrong_index() {
    for elsewhere in [At(1, 1, 0), At(0, 2, 0), At(0, 1, 1)] {
        refused(&two_blocks(0, Bpqs::SignedAs(Role::Message, elsewhere)), &OTHER_KEY);
    }
}

#[test]
fn a_signature_for_another_slot() {
    refused(&two_blocks(0, Bpqs::OtherSlot), &OTHER_KEY);
}

#[test]
fn a_wrong_depth() {
    refused(&steps(&[Link(Join, At(0, 0, 2)), Link(Climb, TOP)]), &OTHER_PLACE);
    refused(&steps(&[Link(Join, At(0, 2, 0)), Link(Certify, TOP)]), &OTHER_PLACE);
    let signature = Site(Table::Statement, "require signature", 0);
    refused(&steps(&[Link(Join, At(0, 0, 1))]), &[LEFT_OVER, signature]);
}

#[test]
fn a_wrong_side() {
    refused(&steps(&[Link(Join, At(2, 0, 0)), Link(PairLeft, TOP)]), &OTHER_PLACE);
}

#[test]
fn an_inner_node_passed_as_a_leaf() {
    for rule in [Join, Last] {
        let links = [Link(Join, At(0, 0, 1)), Link(rule, TOP)];
        refused(&Forgery::bpqs(&links, Flaw::Bpqs(1, Bpqs::NodeAsLeaf)), &[ONE_TIME, LEFT_OVER]);
    }
}

#[test]
fn a_node_passed_as_an_xmss_root() {
    let forgery = Forgery::bpqs(&[Link(Last, At(3, 0, 32))], Flaw::Bpqs(0, Bpqs::AsXmss));
    refused(&forgery, &[Site(Table::Bpqs, "side", 0)]);
}

#[test]
fn another_schemes_key_opened_as_xmss() {
    let forgery = Forgery::bpqs(&[Link(Xmss, TOP)], Flaw::Bpqs(0, Bpqs::Name(0)));
    refused(&forgery, &[Site(Table::Bpqs, "scheme name", 0)]);
}
