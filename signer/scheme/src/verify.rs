//! Signature verification, one at a time or in vector lanes on all cores.

use rayon::prelude::*;

use crate::koala::{BATCH, Hasher, xmss};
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

fn verify_chunk(hasher: &Hasher, chunk: &[Signed<'_>]) -> Vec<Result<(), InvalidSignature>> {
    let decoded: Vec<_> = chunk.iter().map(|one| xmss::Signature::decode(one.signature)).collect();
    let jobs: Vec<_> = chunk
        .iter()
        .zip(&decoded)
        .filter_map(|(one, signature)| {
            let (par, slot) = (one.key.koala().par, one.slot);
            Some(xmss::Job { par, slot, message: one.message, signature: signature.as_ref().ok()? })
        })
        .collect();
    let mut walks = xmss::walk(hasher, &jobs).into_iter();
    chunk
        .iter()
        .zip(&decoded)
        .map(|(one, signature)| {
            signature.as_ref().map_err(Clone::clone)?;
            walks.next().expect("one walk for each decoded signature").check(one.key.koala())
        })
        .collect()
}
