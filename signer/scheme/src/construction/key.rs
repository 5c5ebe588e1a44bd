//! A public key in field elements.

use super::{DIGEST_LEN, Digest, ELEMENT_BYTES, PAR_LEN, Par, bytes, concat};
use crate::ParseError;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub root: Digest,
    pub par: Par,
}

impl Key {
    pub const BYTES: usize = ELEMENT_BYTES * (DIGEST_LEN + PAR_LEN);

    pub fn decode(encoded: &[u8]) -> Result<Self, ParseError> {
        let elements = bytes::decode::<{ DIGEST_LEN + PAR_LEN }>(encoded, "the public key")?;
        let (root, par) = elements.split_at(DIGEST_LEN);
        Ok(Self { root: concat(&[root]), par: concat(&[par]) })
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(Self::BYTES);
        bytes::encode(&self.root, &mut out);
        bytes::encode(&self.par, &mut out);
        out
    }
}
