//! What the crate's entry points do in one field.

use super::bpqs::{self, Address, Step};
use super::{DIGEST_BYTES, Hasher, Key, bytes, xmss};
use crate::{
    InvalidSignature, Kind, PROVABLE_CERTIFICATES, PROVABLE_POSITION, Signed, Suite, Unprovable,
};

/// A BPQS node, and where it stands.
pub type Node = (Address, [u8; DIGEST_BYTES]);

enum Decoded {
    Xmss(Box<xmss::Signature>),
    Bpqs(bpqs::Signature),
}

fn decode(signed: &Signed<'_>) -> Result<Decoded, InvalidSignature> {
    Key::of(signed.key)?;
    let decoded = match signed.kind {
        Kind::Xmss => xmss::Signature::decode(signed.signature).map(Box::new).map(Decoded::Xmss),
        Kind::Bpqs => bpqs::Signature::decode(signed.signature).map(Decoded::Bpqs),
    };
    match decoded? {
        Decoded::Bpqs(one) if one.stop.is_some() => Err(InvalidSignature::NeedsCheckpoint),
        whole => Ok(whole),
    }
}

pub fn chunk(suite: Suite, chunk: &[Signed<'_>]) -> Vec<Result<(), InvalidSignature>> {
    let hasher = Hasher::of(suite);
    let decoded: Vec<_> = chunk.iter().map(decode).collect();
    let (mut trees, mut chains) = (Vec::new(), Vec::new());
    for (&Signed { key, slot, message, .. }, signature) in chunk.iter().zip(&decoded) {
        let Ok(key) = Key::of(key) else { continue };
        match signature {
            Ok(Decoded::Xmss(signature)) => {
                trees.push(xmss::Job { par: key.par, slot, message, signature });
            }
            Ok(Decoded::Bpqs(signature)) => {
                chains.push(bpqs::Job { key, slot, message, signature })
            }
            Err(_) => {}
        }
    }
    let mut trees = xmss::walk(hasher, &trees).into_iter();
    let mut chains = bpqs::walk(hasher, &chains).into_iter();
    let verdict = |(one, signature): (&Signed<'_>, &Result<Decoded, InvalidSignature>)| {
        let root = match signature.as_ref().map_err(Clone::clone)? {
            Decoded::Xmss(_) => trees.next().expect("one walk for each signature").root()?,
            Decoded::Bpqs(_) => chains.next().expect("one walk for each signature")?.top,
        };
        if root == Key::of(one.key)?.root { Ok(()) } else { Err(InvalidSignature::WrongRoot) }
    };
    chunk.iter().zip(&decoded).map(verdict).collect()
}

/// Checks a BPQS signature, whole or shortened to `known`, and returns its deepest lasting node.
pub fn below(
    suite: Suite,
    signed: &Signed<'_>,
    known: Option<Node>,
) -> Result<Node, InvalidSignature> {
    let (key, signature) = (Key::of(signed.key)?, &bpqs::Signature::decode(signed.signature)?);
    let trusted = match (signature.stop, known) {
        (None, _) => bytes::of_digest(&key.root),
        (Some(stop), Some((at, node))) if stop == at => node,
        (Some(_), _) => return Err(InvalidSignature::NeedsCheckpoint),
    };
    let job = bpqs::Job { key, slot: signed.slot, message: signed.message, signature };
    let bpqs::Reached { top, deepest: (at, node) } =
        bpqs::walk(Hasher::of(suite), &[job]).remove(0)?;
    if bytes::of_digest(&top) != trusted {
        return Err(InvalidSignature::WrongRoot);
    }
    Ok((at, bytes::of_digest(&node)))
}

pub fn provable(kind: Kind, signature: &[u8]) -> Result<(), Unprovable> {
    match kind {
        Kind::Xmss => Ok(xmss::Signature::decode(signature).map(drop)?),
        Kind::Bpqs => check_depth(&bpqs::steps(signature)?),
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
