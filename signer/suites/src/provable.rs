//! Which signatures a proof can take.

use crate::bpqs::{self, Step};
pub use crate::error::{PROVABLE_CERTIFICATES, PROVABLE_POSITION, Unprovable};
use crate::{
    HashTask, Kind, ParseError, SigningHash, Suite, TweakableHash, keccak, with_hash, xmss,
};

/// Whether a proof can take a signature of this form. It hashes nothing, so call it before
/// `verify`.
pub fn provable(suite: Suite, kind: Kind, signature: &[u8]) -> Result<(), Unprovable> {
    with_hash(suite, CheckForm { kind, signature })
}

/// [`provable`] for any hash.
pub fn provable_with<H: TweakableHash>(kind: Kind, signature: &[u8]) -> Result<(), Unprovable> {
    match kind {
        Kind::Xmss => Ok(xmss::Signature::<H>::decode(signature).map(drop)?),
        Kind::Bpqs => check_depth(&bpqs::steps::<H>(signature)?),
    }
}

struct CheckForm<'a> {
    kind: Kind,
    signature: &'a [u8],
}

impl HashTask for CheckForm<'_> {
    type Output = Result<(), Unprovable>;

    fn run<H: SigningHash>(self, _: &H) -> Self::Output {
        provable_with::<H>(self.kind, self.signature)
    }

    fn run_keccak(self) -> Self::Output {
        match self.kind {
            Kind::Xmss => Ok(keccak::Signature::decode(self.signature).map(drop)?),
            Kind::Bpqs => Err(ParseError::NoBpqs.into()),
        }
    }
}

fn check_depth<H: TweakableHash>(steps: &[Step<H>]) -> Result<(), Unprovable> {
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
