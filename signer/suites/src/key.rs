//! A public key in the values of its suite.

use derive_where::derive_where;

use crate::value::check_length;
use crate::{OneTimeHash, ParseError, Value};

const WHAT: &str = "the public key";
pub const SLH_DSA_KEY_BYTES: usize = 32;

#[derive_where(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key<H: OneTimeHash> {
    pub root: H::Digest,
    pub par: H::Par,
}

/// The key of the other scheme inside a BPQS key.
#[derive_where(Clone, Copy)]
pub enum ForeignKey<H: OneTimeHash> {
    Xmss(Key<H>),
    SlhDsa([u8; SLH_DSA_KEY_BYTES]),
}

impl<H: OneTimeHash> Key<H> {
    pub const BYTES: usize = H::Digest::BYTES + H::Par::BYTES;

    pub fn decode(encoded: &[u8]) -> Result<Self, ParseError> {
        check_length(encoded, Self::BYTES, WHAT)?;
        let (root, par) = encoded.split_at(H::Digest::BYTES);
        Ok(Self { root: Value::decode(root, WHAT)?, par: Value::decode(par, WHAT)? })
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(Self::BYTES);
        self.root.encode(&mut out);
        self.par.encode(&mut out);
        out
    }
}
