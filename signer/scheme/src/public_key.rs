//! A public key that is known to decode.

use std::fmt;

use crate::{ParseError, Suite, decode_hex, encode_hex, goldilocks, in_field, koala};

/// The size of a key in the lean chain's current scheme, and in no suite.
const LEAN_XMSS_BYTES: usize = 32;

/// A well-formed public key of some suite and kind.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PublicKey(Key);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Koala(koala::Key),
    Goldilocks(goldilocks::Key),
}

impl PublicKey {
    /// Reads a key of `suite`.
    pub fn from_bytes(suite: Suite, bytes: &[u8]) -> Result<Self, ParseError> {
        if bytes.len() == LEAN_XMSS_BYTES {
            return Err(ParseError::LeanXmss { what: "the public key", found: LEAN_XMSS_BYTES });
        }
        in_field!(suite, field => field::Key::decode(bytes).map(Self::from))
    }

    /// Reads a key of `suite` from hex.
    pub fn from_hex(suite: Suite, text: &str) -> Result<Self, ParseError> {
        Self::from_bytes(suite, &decode_hex(text)?)
    }

    /// The key's one encoding.
    pub fn to_bytes(&self) -> Vec<u8> {
        match &self.0 {
            Key::Koala(key) => key.encode(),
            Key::Goldilocks(key) => key.encode(),
        }
    }

    /// # Panics
    /// If the key is of another field. [`koala::Key::of`] returns an error instead.
    #[doc(hidden)]
    pub fn koala(&self) -> &koala::Key {
        koala::Key::of(self).expect("the caller picked the field by the key's suite")
    }
}

macro_rules! key_of_field {
    ($field:ident, $variant:ident) => {
        #[doc(hidden)]
        impl From<$field::Key> for PublicKey {
            fn from(key: $field::Key) -> Self {
                Self(Key::$variant(key))
            }
        }

        #[doc(hidden)]
        impl $field::Key {
            pub const fn of(key: &PublicKey) -> Result<&Self, ParseError> {
                let (what, fault) = ("the public key", "is of another suite");
                match &key.0 {
                    Key::$variant(key) => Ok(key),
                    _ => Err(ParseError::Malformed { what, fault }),
                }
            }
        }
    };
}
key_of_field!(koala, Koala);
key_of_field!(goldilocks, Goldilocks);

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
