//! The forgeries that make sense in every proof system, each proved and refused in every suite.

use hq_suites::koala::bpqs::Role;

use crate::adapter::{self, Adapter};
use crate::attack::Attack;
use crate::forgery::Rule::{Certify, Climb, Join, Last, PairLeft, PairRight, Xmss};
use crate::forgery::{
    At, Bpqs, Chain, Encoding, Flaw, Forgery, Leaf, Link, Outsider, Path, SLOT, TOP, Twist,
    Unsigned,
};

const TWO_BLOCKS: &[Link] =
    &[Link(Last, At(0, 1, 0)), Link(Certify, At(0, 0, 1)), Link(Climb, TOP)];

#[track_caller]
fn refused<A: Adapter>(forgery: impl Into<Forgery>, attack: Attack) {
    adapter::refused::<A>(forgery, A::objections_to(attack));
}

fn steps(links: &[Link]) -> Forgery {
    Forgery::bpqs(links, Flaw::None)
}

fn in_step(links: &[Link], step: usize, flaw: Bpqs) -> Forgery {
    Forgery::bpqs(links, Flaw::Bpqs(step, flaw))
}

pub fn a_forgery_without_its_flaw_is_accepted<A: Adapter>() {
    let left = [Link(Xmss, At(1, 0, 0)), Link(PairLeft, TOP)];
    let right = [Link(Join, At(2, 0, 0)), Link(PairRight, TOP)];
    for forgery in [&[], TWO_BLOCKS, &left, &right].map(steps) {
        adapter::accepted::<A>(&forgery);
    }
}

pub fn another_message_or_slot<A: Adapter>() {
    for other in [Unsigned::OtherMessage, Unsigned::OtherSlot] {
        refused::<A>(other, Attack::OtherMessageOrSlot);
    }
    refused::<A>(Encoding::OtherSlot, Attack::OneTimeKeyOfOtherSlot);
    refused::<A>(in_step(TWO_BLOCKS, 0, Bpqs::OtherSlot), Attack::BpqsKeyOfOtherSlot);
}

pub fn a_key_from_outside_the_committee_or_at_another_position<A: Adapter>() {
    refused::<A>(Outsider::OtherSeat, Attack::OtherSeat);
    refused::<A>(Outsider::SeatsLeaf, Attack::SeatsLeaf);
    refused::<A>(Outsider::OwnTree, Attack::OwnTree);
    refused::<A>(Outsider::OwnChildren, Attack::OwnChildren);
}

/// The verifier refuses such a statement outright, and the cells would be refused too.
pub fn a_bit_at_or_past_the_committees_size<A: Adapter>() {
    let past = |opens_the_zero| Outsider::PastTheEnd { opens_the_zero };
    refused::<A>(past(false), Attack::PastTheEnd);
    refused::<A>(past(true), Attack::OpenedZero);
}

pub fn a_bit_without_a_signature_of_its_own<A: Adapter>() {
    refused::<A>(Unsigned::Plain, Attack::NoSignature);
    refused::<A>(Flaw::TwoSeats { under_one_key: true }, Attack::TwoSeatsOneKey);
    refused::<A>(Flaw::TwoSeats { under_one_key: false }, Attack::TwoSeatsOneSignature);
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

pub fn digits_that_are_not_the_messages_or_no_codeword<A: Adapter>() {
    refused::<A>(Encoding::Sum(199), Attack::WrongSum);
    refused::<A>(Encoding::Sum(201), Attack::WrongSum);
    refused::<A>(Encoding::Chosen, Attack::ChosenDigits);
    // In KoalaBear a `rho` that both aborts and fits takes billions of hashes to find, so the hash
    // is made up too: the row differs from the one above in one cell.
    refused::<A>(Encoding::Abort, Attack::Abort);
}

pub fn a_skipped_repeated_or_spliced_step<A: Adapter>() {
    refused::<A>(Chain::SkippedFirst, Attack::SkippedFirstStep);
    refused::<A>(Chain::SkippedMiddle, Attack::SkippedMiddleStep);
    refused::<A>(Chain::Short, Attack::ShortChain);
    refused::<A>(Chain::Repeated, Attack::RepeatedStep);
    refused::<A>(Chain::Spliced, Attack::SplicedChain);
    refused::<A>(Chain::FreeEnd(45), Attack::FreeChainEnd);
}

pub fn a_chain_of_another_index_position_slot_or_key<A: Adapter>() {
    for how in [Twist::Chain, Twist::Position, Twist::Slot, Twist::Parameter] {
        refused::<A>(Chain::Whole(how), Attack::TwistedChain);
        refused::<A>(Chain::Earlier(how), Attack::TwistedEarlierSteps);
    }
}

pub fn a_leaf_that_is_not_the_sponge_of_the_ends<A: Adapter>() {
    refused::<A>(Leaf::Swapped { before_the_sponge: true }, Attack::SwappedEnds);
    refused::<A>(Leaf::Capacity, Attack::OtherCapacity);
    refused::<A>(Leaf::FreeBlock(22), Attack::FreeBlock);
    refused::<A>(Leaf::Element(3), Attack::ChangedLeaf);
}

pub fn a_wrong_direction_level_index_or_root<A: Adapter>() {
    for level in [0, 31] {
        refused::<A>(Path::Direction(level), Attack::WrongDirection);
    }
    refused::<A>(Path::Level(13), Attack::WrongLevel);
    refused::<A>(Path::Index(6), Attack::WrongIndex);
    refused::<A>(Path::FreeParent(31), Attack::FreeParent);
}

pub fn a_short_path<A: Adapter>() {
    // 28 halvings take this slot to 0, so only the number of levels is wrong.
    let low = Forgery::from(Path::EndsAt(28)).at(SLOT >> 4);
    refused::<A>(low, Attack::PathEndsEarly);
    refused::<A>(Path::StartsAt(4), Attack::PathStartsLate);
    refused::<A>(Path::Gap(12), Attack::PathWithGap);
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
