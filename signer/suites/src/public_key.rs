//! A public key that is known to decode.

use std::fmt;

use crate::{
    HashTask, Key, OneTimeHash, ParseError, SigningHash, Suite, decode_hex, encode_hex, keccak,
    with_hash,
};

const WHAT: &str = "the public key";
const MAX_BYTES: usize = 64;

/// A well-formed public key of some suite and kind.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PublicKey {
    /// The encoding, then zeros. It is held in place, since a committee may have a million keys.
    padded: [u8; MAX_BYTES],
    length: u8,
}

impl PublicKey {
    /// Reads a key of `suite`.
    pub fn from_bytes(suite: Suite, bytes: &[u8]) -> Result<Self, ParseError> {
        with_hash(suite, DecodeKey(bytes)).map_err(|error| match bytes.len() {
            found @ keccak::Key::BYTES => ParseError::LeanXmss { what: WHAT, found },
            _ => error,
        })
    }

    /// Reads a key of `suite` from hex.
    pub fn from_hex(suite: Suite, text: &str) -> Result<Self, ParseError> {
        Self::from_bytes(suite, &decode_hex(text)?)
    }

    /// The key's one encoding.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.encoded().to_vec()
    }

    fn encoded(&self) -> &[u8] {
        &self.padded[..self.length.into()]
    }

    /// `encoded` is the encoding of a `Key<H>`.
    fn new<H: OneTimeHash>(encoded: &[u8]) -> Self {
        const { assert!(Key::<H>::BYTES <= MAX_BYTES) };
        Self { padded: crate::Array::join(&[encoded]), length: Key::<H>::BYTES as u8 }
    }
}

#[doc(hidden)]
impl<H: OneTimeHash> From<Key<H>> for PublicKey {
    fn from(key: Key<H>) -> Self {
        Self::new::<H>(&key.encode())
    }
}

impl<H: OneTimeHash> Key<H> {
    /// Fails if `key` is of a suite with other values.
    pub fn of(key: &PublicKey) -> Result<Self, ParseError> {
        Self::decode(key.encoded())
            .map_err(|_| ParseError::Malformed { what: WHAT, fault: "is of another suite" })
    }
}

struct DecodeKey<'a>(&'a [u8]);

impl HashTask for DecodeKey<'_> {
    type Output = Result<PublicKey, ParseError>;

    fn run<H: SigningHash>(self, _: &H) -> Self::Output {
        Key::<H>::decode(self.0).map(|_| PublicKey::new::<H>(self.0))
    }

    fn run_keccak(self) -> Self::Output {
        keccak::Key::decode(self.0).map(PublicKey::from)
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&encode_hex(&self.to_bytes()))
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl serde::Serialize for PublicKey {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
