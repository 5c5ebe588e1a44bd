//! What a verifier keeps from a BPQS signature, so that the next one can stop short of the key.

use std::fmt;
use std::str::FromStr;

use crate::koala::bpqs::{self, Address, MAX_BLOCKS, SIDES};
use crate::koala::{Digest, Hasher, Key, bytes};
use crate::{InvalidSignature, Kind, ParseError, PublicKey, Signed, Suite, decode_hex, encode_hex};

const WHAT: &str = "the checkpoint";
/// The format's name and version.
const MAGIC: [u8; 5] = *b"hqcp\x01";
const BYTES: usize = MAGIC.len() + 7 + Key::BYTES + 32;

/// A node of one BPQS key, with its address, learned from a signature that verified.
///
/// Store it as carefully as the public key: whoever can change it can forge shortened signatures.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    suite: Suite,
    key: PublicKey,
    at: Address,
    node: Digest,
}

/// Checks a BPQS signature, whole or shortened to `known`, and returns the checkpoint for the next.
pub fn verify_with_checkpoint(
    suite: Suite,
    signed: &Signed<'_>,
    known: Option<&Checkpoint>,
) -> Result<Checkpoint, InvalidSignature> {
    let &Signed { kind, key, slot, message, signature } = signed;
    if kind != Kind::Bpqs {
        let fault = "is not of kind bpqs, the only one with checkpoints";
        return Err(ParseError::Malformed { what: "the key", fault }.into());
    }
    if known.is_some_and(|known| !known.is_for(suite, key)) {
        return Err(InvalidSignature::ForeignCheckpoint);
    }
    let signature = &bpqs::Signature::decode(signature)?;
    let trusted = match (signature.stop, known) {
        (None, _) => key.koala().root,
        (Some(stop), Some(known)) if stop == known.at => known.node,
        (Some(_), _) => return Err(InvalidSignature::NeedsCheckpoint),
    };
    let job = bpqs::Job { key: key.koala(), slot, message, signature };
    let reached = bpqs::walk(Hasher::of(suite), &[job]).remove(0)?;
    if reached.top != trusted {
        return Err(InvalidSignature::WrongRoot);
    }
    let (at, node) = reached.deepest;
    Ok(Checkpoint { suite, key: key.clone(), at, node })
}

impl Checkpoint {
    /// Whether it was learned from a signature by this key.
    pub fn is_for(&self, suite: Suite, key: &PublicKey) -> bool {
        self.suite == suite && self.key == *key
    }

    /// The checkpoint's one encoding.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Address { side, block, position } = self.at;
        let header = [self.suite.code(), side, position];
        let mut out = [&MAGIC[..], &header, &block.to_le_bytes(), &self.key.to_bytes()].concat();
        bytes::encode(&self.node, &mut out);
        out
    }

    /// Reads a checkpoint that this verifier stored. Nothing in it can be checked against the key.
    pub fn from_bytes(encoded: &[u8]) -> Result<Self, ParseError> {
        let malformed = |fault| ParseError::Malformed { what: WHAT, fault };
        let body = encoded.strip_prefix(&MAGIC).ok_or(malformed("is not of format version 1"))?;
        let wrong_length = ParseError::Length { what: WHAT, expected: BYTES, found: encoded.len() };
        let (&[suite, side, position, block @ ..], rest) =
            body.split_first_chunk::<7>().filter(|_| encoded.len() == BYTES).ok_or(wrong_length)?;
        let suite = Suite::from_code(suite).ok_or(malformed("names an unknown suite"))?;
        let at = Address { side, block: u32::from_le_bytes(block), position };
        if at.side >= SIDES || at.block >= MAX_BLOCKS {
            return Err(malformed("names a side or block that no key has"));
        }
        let (key, node) = rest.split_at(Key::BYTES);
        let (key, node) = (PublicKey::from_bytes(suite, key)?, bytes::decode(node, WHAT)?);
        Ok(Self { suite, key, at, node })
    }

    #[doc(hidden)]
    pub const fn address(&self) -> Address {
        self.at
    }
}

impl FromStr for Checkpoint {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::from_bytes(&decode_hex(text)?)
    }
}

impl fmt::Display for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&encode_hex(&self.to_bytes()))
    }
}
