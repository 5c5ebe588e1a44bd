//! Claims as sets of signers.

use std::collections::BTreeMap;

use hq_circuits::{Claim, Message};
use hq_statement::MemberSignature;

/// The slot and message of `claim`.
pub const fn subject(claim: &Claim) -> (u32, Message) {
    (claim.slot(), *claim.message())
}

/// One claim for each slot and message, in a proof's order.
pub fn union<'c>(claims: impl IntoIterator<Item = &'c Claim>) -> Vec<Claim> {
    let mut signers = BTreeMap::<_, Vec<u32>>::new();
    for claim in claims {
        signers.entry(subject(claim)).or_default().extend(claim.signers());
    }
    signers
        .into_iter()
        .filter_map(|((slot, message), all)| Claim::new(slot, message, all))
        .collect()
}

/// Whether `claims`, in a proof's order, have `member` on `about`.
pub fn covers(claims: &[Claim], about: (u32, Message), member: u32) -> bool {
    let found = claims.binary_search_by_key(&about, subject);
    found.is_ok_and(|at| claims[at].signers().binary_search(&member).is_ok())
}

/// The claims that `signatures` make. They are in a proof's order.
pub fn signed_by(signatures: &[MemberSignature<'_>]) -> Vec<Claim> {
    let claim = |same: &[MemberSignature<'_>]| {
        let (slot, message) = same[0].about;
        Claim::new(slot, message, same.iter().map(|signature| signature.member))
    };
    signatures.chunk_by(|a, b| a.about == b.about).filter_map(claim).collect()
}
