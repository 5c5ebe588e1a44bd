//! Which signatures a proof can take.

use crate::{Kind, ParseError, Suite, in_field};

/// The highest position in any block of a BPQS signature that a proof takes.
pub const PROVABLE_POSITION: u8 = 64;
/// The most certificates in a BPQS signature that a proof takes.
pub const PROVABLE_CERTIFICATES: u32 = 8;

/// Why no proof can take a signature, valid or not.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum Unprovable {
    #[error("an SLH-DSA signature cannot be proved")]
    SlhDsa,
    #[error("a shortened signature cannot be proved; sign again without the checkpoint")]
    Shortened,
    #[error(
        "the signature is too deep to prove: it reaches position {position} and holds \
         {certificates} certificates, and the limits are {PROVABLE_POSITION} and \
         {PROVABLE_CERTIFICATES}"
    )]
    TooDeep { position: u8, certificates: u32 },
    #[error(transparent)]
    Malformed(#[from] ParseError),
}

/// Whether a proof can take a signature of this form. It hashes nothing, so call it before
/// [`verify`](crate::verify).
pub fn provable(suite: Suite, kind: Kind, signature: &[u8]) -> Result<(), Unprovable> {
    in_field!(suite, field => field::verify::provable(kind, signature))
}
