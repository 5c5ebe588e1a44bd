//! Signatures that have been checked against a committee.

use hq_circuits::{
    Committee, InvalidSignature, Member, Message, SignatureLine, Signed, UnknownSigner,
};
use hq_scheme::Unprovable;
use rayon::prelude::*;

/// A member's valid signature, of a form that can be proved. Only [`check`] makes one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Vote {
    /// The signer's position in the committee.
    pub member: u32,
    /// The slot signed at.
    pub slot: u32,
    /// The message signed.
    pub message: Message,
    /// The encoded signature.
    pub signature: Vec<u8>,
}

/// Why a signature is left out of a proof.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum SkipReason {
    #[error(transparent)]
    UnknownSigner(#[from] UnknownSigner),
    #[error("member {member}: {cause}")]
    Invalid { member: u32, cause: InvalidSignature },
    #[error("member {member}: {cause}")]
    Unprovable { member: u32, cause: Unprovable },
}

/// Checks `lines` in vector lanes on all cores, and gives each its own verdict, in order.
pub fn check(committee: &Committee, lines: Vec<SignatureLine>) -> Vec<Result<Vote, SkipReason>> {
    let screened = lines.into_par_iter().with_min_len(64).map(|line| screen(committee, line));
    let candidates: Vec<_> = screened.collect();
    let batch: Vec<_> = (candidates.iter().flatten())
        .map(|Vote { member, slot, message, signature }| {
            let Member { kind, public_key, .. } = &committee.members()[*member as usize];
            Signed { kind: *kind, key: public_key, slot: *slot, message, signature }
        })
        .collect();
    let mut verdicts = hq_scheme::verify_batch(committee.suite(), &batch).into_iter();
    let mut judge = |vote: Vote| match verdicts.next().expect("one verdict for each candidate") {
        Ok(()) => Ok(vote),
        Err(cause) => Err(SkipReason::Invalid { member: vote.member, cause }),
    };
    candidates.into_iter().map(|candidate| candidate.and_then(&mut judge)).collect()
}

/// The checks that hash nothing, which also bound the work of those that do.
fn screen(committee: &Committee, line: SignatureLine) -> Result<Vote, SkipReason> {
    let member = committee.signer_of(&line)?;
    let kind = committee.members()[member as usize].kind;
    hq_scheme::provable(committee.suite(), kind, &line.signature)
        .map_err(|cause| SkipReason::Unprovable { member, cause })?;
    Ok(Vote { member, slot: line.slot, message: line.message, signature: line.signature })
}
