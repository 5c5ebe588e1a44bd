//! A public key that is known to decode.

use std::fmt;

use crate::koala::Key;
use crate::{ParseError, Suite, decode_hex, encode_hex};

/// A well-formed public key of some suite and kind.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PublicKey(Key);

impl PublicKey {
    /// Reads a key of `suite`.
    pub fn from_bytes(suite: Suite, bytes: &[u8]) -> Result<Self, ParseError> {
        match suite {
            Suite::Poseidon2 | Suite::Lean => Key::decode(bytes).map(Self),
        }
    }

    /// Reads a key of `suite` from hex.
    pub fn from_hex(suite: Suite, text: &str) -> Result<Self, ParseError> {
        Self::from_bytes(suite, &decode_hex(text)?)
    }

    /// The key's one encoding.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.encode()
    }

    #[doc(hidden)]
    pub const fn koala(&self) -> &Key {
        &self.0
    }
}

#[doc(hidden)]
impl From<Key> for PublicKey {
    fn from(key: Key) -> Self {
        Self(key)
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
