//! The buses, products and hashes that stop each shared forgery.

use hq_binary_air::trace::Objection;
use hq_soundness::attack::Attack;

pub fn to(attack: Attack) -> &'static str {
    match attack {
        Attack::OtherMessageOrSlot => "Signed",
        Attack::OneTimeKeyOfOtherSlot => "key's number",
        Attack::OtherSeat | Attack::OwnTree | Attack::PastTheEnd | Attack::TwoSeatsOneKey => "Wire",
        Attack::NoSignature | Attack::TwoSeatsOneSignature | Attack::PathEndsEarly => "root",
        Attack::ChosenDigits | Attack::Abort => "digits",
        Attack::WrongSum
        | Attack::SkippedFirstStep
        | Attack::SkippedMiddleStep
        | Attack::ShortChain
        | Attack::RepeatedStep
        | Attack::SplicedChain
        | Attack::FreeChainEnd
        | Attack::SwappedEnds => "Link",
        Attack::FreeBlock => "sponge's state",
        Attack::WrongDirection | Attack::PathStartsLate | Attack::PathWithGap => "turn",
        // No cell holds what these change, so the forger has to lie about an output.
        Attack::SeatsLeaf
        | Attack::OwnChildren
        | Attack::OpenedZero
        | Attack::TwistedChain
        | Attack::TwistedEarlierSteps
        | Attack::OtherCapacity
        | Attack::ChangedLeaf
        | Attack::WrongLevel
        | Attack::WrongIndex
        | Attack::FreeParent => "hash",
        Attack::BpqsKeyOfOtherSlot
        | Attack::OtherKind
        | Attack::XmssSeatedAsBpqs
        | Attack::BpqsSeatedAsXmss
        | Attack::BpqsAsXmss
        | Attack::OtherSchemeName
        | Attack::OtherRole
        | Attack::OtherAddress
        | Attack::WrongPlace
        | Attack::BelowTheTop
        | Attack::NodeAsJoinedLeaf
        | Attack::NodeAsLastLeaf => unreachable!("this suite has no BPQS keys"),
    }
}

pub fn name(objection: Objection) -> String {
    match objection {
        Objection::Bus(bus) => format!("{bus:?}"),
        Objection::Product { name, .. } => name.into(),
        Objection::Hash { .. } => "hash".into(),
    }
}

/// The verifier's words, if this is the first objection.
pub fn refusal(objection: Objection) -> String {
    failing(match objection {
        Objection::Bus(_) => "the buses' balance",
        Objection::Product { .. } => "the products",
        Objection::Hash { .. } => "the hashes' outputs",
    })
}

pub fn failing(check: &str) -> String {
    format!("the check of {check} fails")
}
