//! Why some bytes are not a proof file.

use crate::{FORMAT_VERSION, MAX_CLAIMS, MAX_PROOF_BYTES};

/// Bytes that are not the one encoding of any proof.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum MalformedProof {
    #[error("this is not a hashquorum proof, or it was copied as text")]
    Magic,
    #[error("this is a hand-over's proof, which `hq-verify trust update` takes")]
    Handover,
    #[error("the proof has format version {0}; this release reads up to version {FORMAT_VERSION}")]
    FormatVersion(u16),
    #[error("the proof has circuit version {0}, which this release does not know for its suite")]
    CircuitVersion(u16),
    #[error("the proof is of suite number {0}, which this release does not know")]
    Suite(u8),
    #[error("the proof is cut short")]
    Truncated,
    #[error(
        "a proof file has at most {} MiB, and its claims must leave room for its STARK",
        MAX_PROOF_BYTES >> 20
    )]
    TooLarge,
    #[error("the proof describes a committee that cannot exist")]
    Committee,
    #[error(
        "the weights in the proof are not those of its committee, or not in their one encoding"
    )]
    Weights,
    #[error("a proof needs at least one claim")]
    NoClaim,
    #[error("a proof holds at most {MAX_CLAIMS} claims, not {0}")]
    TooManyClaims(usize),
    #[error("a proof of this suite holds at most {0} signatures")]
    TooManySignatures(usize),
    #[error(
        "these claims take {found} records, and a merged proof holds {room}: merge fewer slots or messages"
    )]
    TooManyRecords { found: usize, room: usize },
    #[error("the claims are repeated or out of order")]
    ClaimOrder,
    #[error("a claim has no signer")]
    NoSigner,
    #[error("a claim names member {member} of a committee of {members}")]
    UnknownMember { member: u32, members: usize },
    #[error("a claim is not in its one valid encoding")]
    ClaimEncoding,
}
