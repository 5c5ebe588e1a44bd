//! Signature verification, one at a time or in vector lanes on all cores.

use rayon::prelude::*;

use crate::{InvalidSignature, Kind, Message, PublicKey, Suite, in_field};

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
    in_field!(suite, field => field::verify::chunk(suite, &[*signed])).remove(0)
}

/// Checks many signatures, and gives each its own verdict.
pub fn verify_batch(suite: Suite, batch: &[Signed<'_>]) -> Vec<Result<(), InvalidSignature>> {
    in_field!(suite, field => {
        let chunks = batch.par_chunks(field::BATCH);
        chunks.flat_map_iter(|chunk| field::verify::chunk(suite, chunk)).collect()
    })
}
