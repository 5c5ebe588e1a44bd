//! Which signatures a proof can take.

use crate::koala::bpqs::{self, Step};
use crate::koala::xmss;
use crate::{Kind, ParseError, Suite};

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
    match (suite, kind) {
        (Suite::Poseidon2 | Suite::Lean, Kind::Xmss) => {
            Ok(xmss::Signature::decode(signature).map(drop)?)
        }
        (Suite::Poseidon2 | Suite::Lean, Kind::Bpqs) => check_depth(&bpqs::steps(signature)?),
    }
}

fn check_depth(steps: &[Step]) -> Result<(), Unprovable> {
    let (mut position, mut certificates) = (0, 0);
    for step in steps {
        if let Step::Join { at, .. }
        | Step::Last { at, .. }
        | Step::Xmss { at, .. }
        | Step::Certify { at, .. } = step
        {
            (position, certificates) = (position.max(at.position), certificates.max(at.block));
        }
    }
    if position > PROVABLE_POSITION || certificates > PROVABLE_CERTIFICATES {
        return Err(Unprovable::TooDeep { position, certificates });
    }
    Ok(())
}
