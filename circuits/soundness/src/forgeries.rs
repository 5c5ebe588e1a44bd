//! The forgeries that make sense in every proof system, each proved and refused in every suite.

use hq_suites::Dimensions;

use crate::adapter::{self, Adapter};
use crate::attack::Attack;
use crate::forgery::{Chain, Encoding, Flaw, Forgery, Leaf, Outsider, Path, SLOT, Twist, Unsigned};

#[track_caller]
pub(crate) fn refused<A: Adapter>(forgery: impl Into<Forgery>, attack: Attack) {
    adapter::refused::<A>(forgery, A::objections_to(attack));
}

/// The suites of one proof system have the same chains.
fn dimensions<A: Adapter>() -> Dimensions {
    Dimensions::of(A::suites()[0])
}

pub fn a_forgery_without_its_flaw_is_accepted<A: Adapter>() {
    adapter::accepted::<A>(&Flaw::None.into());
}

pub fn another_message_or_slot<A: Adapter>() {
    for other in [Unsigned::OtherMessage, Unsigned::OtherSlot] {
        refused::<A>(other, Attack::OtherMessageOrSlot);
    }
    refused::<A>(Encoding::OtherSlot, Attack::OneTimeKeyOfOtherSlot);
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

pub fn digits_that_are_not_the_messages_or_no_codeword<A: Adapter>() {
    let target = dimensions::<A>().target_sum as i64;
    refused::<A>(Encoding::Sum(target - 1), Attack::WrongSum);
    refused::<A>(Encoding::Sum(target + 1), Attack::WrongSum);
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
    refused::<A>(Chain::FreeEnd(dimensions::<A>().chains - 1), Attack::FreeChainEnd);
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
