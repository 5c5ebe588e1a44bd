//! What a verifier keeps from a BPQS signature, so that the next one can stop short of the key.

use std::fmt;
use std::str::FromStr;

use crate::address::{Address, MAX_BLOCKS, SIDES};
use crate::bpqs::{self, BpqsCheck, Reached};
use crate::verify::Signed;
use crate::{
    Dimensions, HashTask, InvalidSignature, Key, Kind, ParseError, PublicKey, SigningHash, Suite,
    Value, decode_hex, encode_hex, with_hash,
};

const WHAT: &str = "the checkpoint";
/// The format's name and version.
const MAGIC: [u8; 5] = *b"hqcp\x01";

/// A node of one BPQS key, with its address, learned from a signature that verified.
///
/// Store it as carefully as the public key: whoever can change it can forge shortened signatures.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    suite: Suite,
    key: PublicKey,
    at: Address,
    node: Vec<u8>,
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
    let (at, node) = with_hash(suite, VerifyBelow { signed, known })?;
    Ok(Checkpoint { suite, key: key.clone(), at, node })
}

/// Where the node of `checkpoint` stands, which is all that a signer needs to know of it.
pub const fn address(checkpoint: &Checkpoint) -> Address {
    checkpoint.at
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
        let Dimensions { key_bytes, digest_bytes, .. } = Dimensions::of(suite);
        let (expected, found) = (MAGIC.len() + 7 + key_bytes + digest_bytes, encoded.len());
        let (key, node) = (rest.split_at_checked(key_bytes).filter(|_| found == expected))
            .ok_or(ParseError::Length { what: WHAT, expected, found })?;
        let at = Address { side, block: u32::from_le_bytes(block), position };
        if at.side >= SIDES || at.block >= MAX_BLOCKS {
            return Err(malformed("names a side or block that no key has"));
        }
        with_hash(suite, CheckNode(node))?;
        Ok(Self { suite, key: PublicKey::from_bytes(suite, key)?, at, node: node.to_vec() })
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

/// Checks a BPQS signature, whole or shortened to `known`, and gives its deepest lasting node.
struct VerifyBelow<'a> {
    signed: &'a Signed<'a>,
    known: Option<&'a Checkpoint>,
}

impl HashTask for VerifyBelow<'_> {
    type Output = Result<(Address, Vec<u8>), InvalidSignature>;

    fn run<H: SigningHash>(self, hash: &H) -> Self::Output {
        let &Signed { key, slot, message, signature, .. } = self.signed;
        let (key, signature) = (&Key::<H>::of(key)?, &bpqs::Signature::decode(signature)?);
        let trusted = match (signature.stop, self.known) {
            (None, _) => key.root,
            (Some(stop), Some(known)) if stop == known.at => H::Digest::decode(&known.node, WHAT)?,
            (Some(_), _) => return Err(InvalidSignature::NeedsCheckpoint),
        };
        let Reached { top, deepest: (at, node) } =
            bpqs::walk(hash, &[BpqsCheck { key, slot, message, signature }]).remove(0)?;
        if top == trusted { Ok((at, node.to_bytes())) } else { Err(InvalidSignature::WrongRoot) }
    }

    fn run_keccak(self) -> Self::Output {
        Err(ParseError::NoBpqs.into())
    }
}

/// Whether the bytes are a digest.
struct CheckNode<'a>(&'a [u8]);

impl HashTask for CheckNode<'_> {
    type Output = Result<(), ParseError>;

    fn run<H: SigningHash>(self, _: &H) -> Self::Output {
        H::Digest::decode(self.0, WHAT).map(drop)
    }

    fn run_keccak(self) -> Self::Output {
        Err(ParseError::NoBpqs)
    }
}
