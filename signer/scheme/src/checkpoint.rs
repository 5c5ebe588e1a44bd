//! What a verifier keeps from a BPQS signature, so that the next one can stop short of the key.

use std::fmt;
use std::str::FromStr;

use crate::address::{Address, MAX_BLOCKS, SIDES};
use crate::{
    InvalidSignature, Kind, ParseError, PublicKey, Signed, Suite, decode_hex, encode_hex, in_field,
};

const WHAT: &str = "the checkpoint";
/// The format's name and version.
const MAGIC: [u8; 5] = *b"hqcp\x01";
const NODE_BYTES: usize = 32;

/// A node of one BPQS key, with its address, learned from a signature that verified.
///
/// Store it as carefully as the public key: whoever can change it can forge shortened signatures.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    suite: Suite,
    key: PublicKey,
    at: Address,
    node: [u8; NODE_BYTES],
}

/// Checks a BPQS signature, whole or shortened to `known`, and returns the checkpoint for the next.
pub fn verify_with_checkpoint(
    suite: Suite,
    signed: &Signed<'_>,
    known: Option<&Checkpoint>,
) -> Result<Checkpoint, InvalidSignature> {
    let &Signed { kind, key, .. } = signed;
    if kind != Kind::Bpqs {
        let fault = "is not of kind bpqs, the only one with checkpoints";
        return Err(ParseError::Malformed { what: "the key", fault }.into());
    }
    if known.is_some_and(|known| !known.is_for(suite, key)) {
        return Err(InvalidSignature::ForeignCheckpoint);
    }
    let known = known.map(|known| (known.at, known.node));
    let (at, node) = in_field!(suite, field => field::verify::below(suite, signed, known))?;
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
        [&MAGIC[..], &header, &block.to_le_bytes(), &self.key.to_bytes(), &self.node].concat()
    }

    /// Reads a checkpoint that this verifier stored. Nothing in it can be checked against the key.
    pub fn from_bytes(encoded: &[u8]) -> Result<Self, ParseError> {
        let malformed = |fault| ParseError::Malformed { what: WHAT, fault };
        let body = encoded.strip_prefix(&MAGIC).ok_or(malformed("is not of format version 1"))?;
        let (&[suite, side, position, block @ ..], rest) =
            body.split_first_chunk::<7>().ok_or(malformed("ends too soon"))?;
        let suite = Suite::from_code(suite).ok_or(malformed("names an unknown suite"))?;
        let key_bytes = in_field!(suite, field => field::Key::BYTES);
        let (expected, found) = (MAGIC.len() + 7 + key_bytes + NODE_BYTES, encoded.len());
        let (key, &node) = (rest.split_last_chunk().filter(|_| found == expected))
            .ok_or(ParseError::Length { what: WHAT, expected, found })?;
        let at = Address { side, block: u32::from_le_bytes(block), position };
        if at.side >= SIDES || at.block >= MAX_BLOCKS {
            return Err(malformed("names a side or block that no key has"));
        }
        in_field!(suite, field => field::bytes::decode(&node, WHAT).map(|_: field::Digest| ()))?;
        Ok(Self { suite, key: PublicKey::from_bytes(suite, key)?, at, node })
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
