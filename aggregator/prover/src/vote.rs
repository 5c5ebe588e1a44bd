//! Signatures that have been checked against a committee.

use hq_circuits::{Committee, InvalidSignature, Message, SignatureLine, Signed, UnknownSigner};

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
}

/// Checks `lines` in vector lanes on all cores, and gives each its own verdict, in order.
pub fn check(committee: &Committee, lines: Vec<SignatureLine>) -> Vec<Result<Vote, SkipReason>> {
    let signers: Vec<_> = lines.iter().map(|line| committee.signer_of(line)).collect();
    let batch: Vec<_> = (lines.iter().zip(&signers))
        .filter_map(|(line, signer)| {
            let member = &committee.members()[*signer.as_ref().ok()? as usize];
            let SignatureLine { slot, message, signature, .. } = line;
            Some(Signed {
                kind: member.kind,
                key: &member.public_key,
                slot: *slot,
                message,
                signature,
            })
        })
        .collect();
    let mut verdicts = hq_scheme::verify_batch(committee.suite(), &batch).into_iter();
    (lines.into_iter().zip(signers))
        .map(|(SignatureLine { slot, message, signature, .. }, signer)| {
            let member = signer?;
            let verdict = verdicts.next().expect("one verdict for each known signer");
            verdict.map_err(|cause| SkipReason::Invalid { member, cause })?;
            Ok(Vote { member, slot, message, signature })
        })
        .collect()
}
