//! Signature verification, one at a time or in vector lanes on all cores.

use rayon::prelude::*;

use crate::bpqs::{self, BpqsCheck};
use crate::wots::BATCH;
use crate::xmss::{self, XmssCheck};
use crate::{
    HashTask, InvalidSignature, Key, Kind, Message, ParseError, PublicKey, SigningHash, Suite,
    TweakableHash, keccak, with_hash,
};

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
    verify_batch(suite, &[*signed]).remove(0)
}

/// Checks many signatures, and gives each its own verdict.
pub fn verify_batch(suite: Suite, batch: &[Signed<'_>]) -> Vec<Result<(), InvalidSignature>> {
    with_hash(suite, VerifyBatch(batch))
}

/// [`verify_batch`] for any hash.
pub fn batch_with<H: TweakableHash>(
    hash: &H,
    batch: &[Signed<'_>],
) -> Vec<Result<(), InvalidSignature>> {
    in_chunks(batch, |chunk| verify_chunk(hash, chunk))
}

fn in_chunks(
    batch: &[Signed<'_>],
    verify: impl Fn(&[Signed<'_>]) -> Vec<Result<(), InvalidSignature>> + Sync,
) -> Vec<Result<(), InvalidSignature>> {
    // One chunk has no use for other threads, so it does not start them.
    if batch.len() <= BATCH {
        return verify(batch);
    }
    batch.par_chunks(BATCH).flat_map_iter(&verify).collect()
}

struct VerifyBatch<'a>(&'a [Signed<'a>]);

impl HashTask for VerifyBatch<'_> {
    type Output = Vec<Result<(), InvalidSignature>>;

    fn run<H: SigningHash>(self, hash: &H) -> Self::Output {
        batch_with(hash, self.0)
    }

    fn run_keccak(self) -> Self::Output {
        in_chunks(self.0, verify_keccak_chunk)
    }
}

enum Decoded<H: TweakableHash> {
    Xmss(Box<xmss::Signature<H>>),
    Bpqs(bpqs::Signature<H>),
}

fn decode<H: TweakableHash>(signed: &Signed<'_>) -> Result<(Key<H>, Decoded<H>), InvalidSignature> {
    let key = Key::of(signed.key)?;
    let decoded = match signed.kind {
        Kind::Xmss => xmss::Signature::decode(signed.signature).map(Box::new).map(Decoded::Xmss),
        Kind::Bpqs => bpqs::Signature::decode(signed.signature).map(Decoded::Bpqs),
    };
    match decoded? {
        Decoded::Bpqs(one) if one.stop.is_some() => Err(InvalidSignature::NeedsCheckpoint),
        whole => Ok((key, whole)),
    }
}

fn verify_chunk<H: TweakableHash>(
    hash: &H,
    chunk: &[Signed<'_>],
) -> Vec<Result<(), InvalidSignature>> {
    let decoded: Vec<_> = chunk.iter().map(decode::<H>).collect();
    let (mut trees, mut chains) = (Vec::new(), Vec::new());
    for (&Signed { slot, message, .. }, decoded) in chunk.iter().zip(&decoded) {
        match decoded {
            Ok((key, Decoded::Xmss(signature))) => {
                trees.push(XmssCheck { par: key.par, slot, message, signature });
            }
            Ok((key, Decoded::Bpqs(signature))) => {
                chains.push(BpqsCheck { key, slot, message, signature });
            }
            Err(_) => {}
        }
    }
    let mut trees = xmss::walk(hash, &trees).into_iter();
    let mut chains = bpqs::walk(hash, &chains).into_iter();
    let verdict = |decoded: &Result<(Key<H>, Decoded<H>), InvalidSignature>| {
        let (key, signature) = decoded.as_ref().map_err(Clone::clone)?;
        let root = match signature {
            Decoded::Xmss(_) => trees.next().expect("one walk for each signature").root()?,
            Decoded::Bpqs(_) => chains.next().expect("one walk for each signature")?.top,
        };
        if root == key.root { Ok(()) } else { Err(InvalidSignature::WrongRoot) }
    };
    decoded.iter().map(verdict).collect()
}

fn decode_keccak(
    signed: &Signed<'_>,
) -> Result<(keccak::Key, keccak::Signature), InvalidSignature> {
    let (key, slot) = (Key::of(signed.key)?, signed.slot);
    let signature = match signed.kind {
        Kind::Xmss => keccak::Signature::decode(signed.signature)?,
        Kind::Bpqs => return Err(ParseError::NoBpqs.into()),
    };
    // Else a signature for one slot would count at every other.
    if signature.slot != slot {
        return Err(InvalidSignature::OtherSlot { named: signature.slot, slot });
    }
    Ok((key, signature))
}

fn verify_keccak_chunk(chunk: &[Signed<'_>]) -> Vec<Result<(), InvalidSignature>> {
    let decoded: Vec<_> = chunk.iter().map(decode_keccak).collect();
    let checks = chunk.iter().zip(&decoded).filter_map(|(signed, decoded)| {
        let (key, signature) = decoded.as_ref().ok()?;
        Some(keccak::Check { par: key.par, message: signed.message, signature })
    });
    let mut walks = keccak::walk(&Vec::from_iter(checks)).into_iter();
    let verdict = |decoded: Result<(keccak::Key, _), InvalidSignature>| {
        let (key, _) = decoded?;
        let root = walks.next().expect("one walk for each signature").root()?;
        if root == key.root { Ok(()) } else { Err(InvalidSignature::WrongRoot) }
    };
    decoded.into_iter().map(verdict).collect()
}
