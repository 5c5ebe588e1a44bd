//! The signatures and forgeries that only a suite with BPQS keys has.

use hq_keys::Mode;
use hq_statement::Profile;
use hq_suites::koala::bpqs::Role;

use crate::adapter::{self, Adapter};
use crate::attack::Attack;
use crate::forgeries::refused;
use crate::forgery::Rule::{Certify, Climb, Join, Last, PairLeft, PairRight, Xmss};
use crate::forgery::{At, Bpqs, Flaw, Forgery, Link, Outsider, TOP};
use crate::honest::{MESSAGE, Signed, Signer};

const TWO_BLOCKS: &[Link] =
    &[Link(Last, At(0, 1, 0)), Link(Certify, At(0, 0, 1)), Link(Climb, TOP)];

fn steps(links: &[Link]) -> Forgery {
    Forgery::bpqs(links, Flaw::None)
}

fn in_step(links: &[Link], step: usize, flaw: Bpqs) -> Forgery {
    Forgery::bpqs(links, Flaw::Bpqs(step, flaw))
}

pub fn a_mixed_committee_of_every_mode_proves<A: Adapter>() {
    for suite in A::suites() {
        let slot = u32::MAX;
        let mut signers = vec![Signer::xmss(suite, 1 << 40, slot, MESSAGE.into())];
        for &mode in Mode::ALL {
            // With a height of 2: the first key, a later one, the block's last, and what follows it.
            let (height, last) = match mode {
                Mode::Ext => (1, 3),
                Mode::Few => (2, 2),
                _ => (2, 3),
            };
            signers
                .extend((0..=last).map(|index| Signer::bpqs(suite, slot, (mode, height, index))));
        }
        Signed::new(suite, &signers).prove(A::SYSTEM, Profile::Balanced);
    }
}

pub fn the_deepest_provable_signatures_prove<A: Adapter>() {
    for suite in A::suites() {
        Signed::deepest(suite).prove(A::SYSTEM, Profile::Fast);
    }
}

pub fn a_forgery_without_its_flaw_is_accepted<A: Adapter>() {
    let left = [Link(Xmss, At(1, 0, 0)), Link(PairLeft, TOP)];
    let right = [Link(Join, At(2, 0, 0)), Link(PairRight, TOP)];
    for forgery in [TWO_BLOCKS, &left, &right].map(steps) {
        adapter::accepted::<A>(&forgery);
    }
}

pub fn a_one_time_key_of_another_slot<A: Adapter>() {
    refused::<A>(in_step(TWO_BLOCKS, 0, Bpqs::OtherSlot), Attack::BpqsKeyOfOtherSlot);
}

pub fn a_key_of_one_kind_passed_as_the_other<A: Adapter>() {
    for (links, as_seated) in
        [(&[][..], Attack::XmssSeatedAsBpqs), (&[Link(Join, TOP)], Attack::BpqsSeatedAsXmss)]
    {
        let other =
            |as_seated| Forgery::bpqs(links, Flaw::Outsider(Outsider::OtherKind { as_seated }));
        refused::<A>(other(false), Attack::OtherKind);
        refused::<A>(other(true), as_seated);
    }
    refused::<A>(in_step(&[Link(Last, At(3, 0, 32))], 0, Bpqs::AsXmss), Attack::BpqsAsXmss);
    refused::<A>(in_step(&[Link(Xmss, TOP)], 0, Bpqs::Name(0)), Attack::OtherSchemeName);
}

pub fn a_one_time_key_in_the_other_role_or_at_a_wrong_index<A: Adapter>() {
    let signed_as = |step, role, at| in_step(TWO_BLOCKS, step, Bpqs::SignedAs(role, at));
    refused::<A>(signed_as(0, Role::Fallback, At(0, 1, 0)), Attack::OtherRole);
    refused::<A>(signed_as(1, Role::Message, At(0, 0, 1)), Attack::OtherRole);
    for elsewhere in [At(1, 1, 0), At(0, 2, 0), At(0, 1, 1)] {
        refused::<A>(signed_as(0, Role::Message, elsewhere), Attack::OtherAddress);
    }
}

pub fn a_wrong_depth_or_side<A: Adapter>() {
    refused::<A>(steps(&[Link(Join, At(0, 0, 2)), Link(Climb, TOP)]), Attack::WrongPlace);
    refused::<A>(steps(&[Link(Join, At(0, 2, 0)), Link(Certify, TOP)]), Attack::WrongPlace);
    refused::<A>(steps(&[Link(Join, At(2, 0, 0)), Link(PairLeft, TOP)]), Attack::WrongPlace);
    let below_the_top = steps(&[Link(Join, At(0, 0, 1))]);
    refused::<A>(below_the_top, Attack::BelowTheTop);
}

pub fn an_inner_node_passed_as_a_leaf<A: Adapter>() {
    for (rule, attack) in [(Join, Attack::NodeAsJoinedLeaf), (Last, Attack::NodeAsLastLeaf)] {
        let forgery = in_step(&[Link(Join, At(0, 0, 1)), Link(rule, TOP)], 1, Bpqs::NodeAsLeaf);
        refused::<A>(forgery, attack);
    }
}
