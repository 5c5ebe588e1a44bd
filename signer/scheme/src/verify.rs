//! Signature verification, one at a time or in vector lanes on all cores.

use rayon::prelude::*;

use crate::koala::{BATCH, Hasher, bpqs, xmss};
use crate::{InvalidSignature, Kind, Message, PublicKey, Suite};

/// A signature with everything that it is checked against.
#[derive(Clone, Copy, Debug)]
pub struct Signed<'a> {
    /// What `key` is the root of.
    pub kind: Kind,
    /// The signer's key.
    pub key: &'a PublicKey,
    /// The slot signed at.
    pub slot: u32,
    /// The message signed.
    pub message: &'a Message,
    /// The encoded signature.
    pub signature: &'a [u8],
}

/// Checks one signature.
pub fn verify(suite: Suite, signed: &Signed<'_>) -> Result<(), InvalidSignature> {
    verify_chunk(Hasher::of(suite), &[*signed]).remove(0)
}

/// Checks many signatures, and gives each its own verdict.
pub fn verify_batch(suite: Suite, batch: &[Signed<'_>]) -> Vec<Result<(), InvalidSignature>> {
    let hasher = Hasher::of(suite);
    batch.par_chunks(BATCH).flat_map_iter(|chunk| verify_chunk(hasher, chunk)).collect()
}

enum Decoded {
    Xmss(Box<xmss::Signature>),
    Bpqs(bpqs::Signature),
}

fn decode(signed: &Signed<'_>) -> Result<Decoded, InvalidSignature> {
    let decoded = match signed.kind {
        Kind::Xmss => xmss::Signature::decode(signed.signature).map(Box::new).map(Decoded::Xmss),
        Kind::Bpqs => bpqs::Signature::decode(signed.signature).map(Decoded::Bpqs),
    };
    match decoded? {
        Decoded::Bpqs(one) if one.stop.is_some() => Err(InvalidSignature::NeedsCheckpoint),
        whole => Ok(whole),
    }
}

fn verify_chunk(hasher: &Hasher, chunk: &[Signed<'_>]) -> Vec<Result<(), InvalidSignature>> {
    let decoded: Vec<_> = chunk.iter().map(decode).collect();
    let (mut trees, mut chains) = (Vec::new(), Vec::new());
    for (&Signed { key, slot, message, .. }, signature) in chunk.iter().zip(&decoded) {
        let key = key.koala();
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
        if root == one.key.koala().root { Ok(()) } else { Err(InvalidSignature::WrongRoot) }
    };
    chunk.iter().zip(&decoded).map(verdict).collect()
}
