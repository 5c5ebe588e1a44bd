//! Winternitz one-time signatures over any encoding and hash, for native use and for comparison.

mod encoding;
mod ext;
mod hash;

pub use encoding::{Checksum, Encoding, TargetSum};
pub use ext::{EXT_SIGNATURES, LevelPars, certified};
pub use hash::{ChainHash, Poseidon, Sha256, Sha384};

use crate::{InvalidSignature, Message, ParseError};

/// Parameters that give no scheme.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum ParameterError {
    #[error("a chunk has 1, 2, 4 or 8 bits, not {0}")]
    ChunkBits(usize),
    #[error("128 to 512 bits of the message hash are encoded, not {0}")]
    MessageBits(usize),
    #[error("the encoding takes {needed} bits of the message hash, which has {available}")]
    ShortHash { needed: usize, available: usize },
}

/// One scheme. A public key is a root and a parameter; a signature is `rho` and a value on each
/// chain. Each of these is one digest.
#[derive(Clone, Debug)]
pub struct Winternitz<H, E> {
    hash: H,
    encoding: E,
}

impl<H: ChainHash, E: Encoding> Winternitz<H, E> {
    /// Fails if the hash is too short for the encoding.
    pub fn new(hash: H, encoding: E) -> Result<Self, ParameterError> {
        let (needed, available) = (encoding.message_bits(), H::MESSAGE_BITS);
        if needed > available {
            return Err(ParameterError::ShortHash { needed, available });
        }
        Ok(Self { hash, encoding })
    }

    /// The hash.
    pub const fn hash(&self) -> &H {
        &self.hash
    }

    /// The encoding.
    pub const fn encoding(&self) -> &E {
        &self.encoding
    }

    /// Checks an encoded signature against an encoded public key.
    pub fn verify(
        &self,
        public_key: &[u8],
        message: &Message,
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        let key = self.digests(public_key, 2, "the public key")?;
        let values = self.digests(signature, 1 + self.encoding.chains(), "the signature")?;
        let root = self.recover(&key[1], message, &values)?;
        if root == key[0] { Ok(()) } else { Err(InvalidSignature::WrongRoot) }
    }

    /// The root that `rho` and a value on each chain lead to.
    fn recover(
        &self,
        par: &H::Digest,
        message: &Message,
        values: &[H::Digest],
    ) -> Result<H::Digest, InvalidSignature> {
        let end = self.encoding.chain_end();
        let digits =
            codeword(self, par, &values[0], message).ok_or(InvalidSignature::NoCodeword)?;
        let finish = |(chain, digit)| walk(&self.hash, par, chain, digit..end, values[1 + chain]);
        let ends: Vec<_> = digits.into_iter().enumerate().map(finish).collect();
        Ok(self.hash.root(par, &ends))
    }

    fn digests(
        &self,
        bytes: &[u8],
        count: usize,
        what: &'static str,
    ) -> Result<Vec<H::Digest>, ParseError> {
        let (expected, found) = (count * H::BYTES, bytes.len());
        if found != expected {
            return Err(ParseError::Length { what, expected, found });
        }
        let digests = bytes.chunks(H::BYTES).map(|digest| self.hash.decode(digest));
        digests.collect::<Option<_>>().ok_or(ParseError::NonCanonical { what })
    }
}

/// The digits that `message` hashes to with `rho`, if the encoding takes that hash.
pub fn codeword<H: ChainHash, E: Encoding>(
    scheme: &Winternitz<H, E>,
    par: &H::Digest,
    rho: &H::Digest,
    message: &Message,
) -> Option<Vec<u8>> {
    scheme.encoding.encode(&scheme.hash.message(par, rho, message)?)
}

/// From the value at the start of `positions` to the one at its end.
pub fn walk<H: ChainHash>(
    hash: &H,
    par: &H::Digest,
    chain: usize,
    positions: std::ops::Range<u8>,
    value: H::Digest,
) -> H::Digest {
    positions.fold(value, |value, at| hash.step(par, chain as u16, at + 1, &value))
}
