//! SLH-DSA-SHA2-128s (FIPS 205) as the stateless scheme inside a BPQS key.

use slh_dsa::{Signature, VerifyingKey};

use crate::address::Address;
pub use crate::key::SLH_DSA_KEY_BYTES as KEY_BYTES;
use crate::{Key, Message, TweakableHash};

pub type Parameters = slh_dsa::Sha2_128s;

pub const SIGNATURE_BYTES: usize = 7856;
/// The context string of FIPS 205.
pub const CONTEXT: &[u8] = b"hashquorum bpqs v1";
/// The name that the key is hashed with, where an XMSS key has [`super::XMSS_NAME`].
pub const NAME: u32 = 2;

/// A signature by the key that is hashed into the node `at`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SlhDsa {
    pub at: Address,
    pub key: [u8; KEY_BYTES],
    pub signature: Box<[u8; SIGNATURE_BYTES]>,
}

impl SlhDsa {
    pub fn signs<H: TweakableHash>(&self, outer: &Key<H>, slot: u32, message: &Message) -> bool {
        let verify = || {
            let key = VerifyingKey::<Parameters>::try_from(&self.key[..])?;
            let signature = Signature::try_from(&self.signature[..])?;
            key.try_verify_with_context(&signed_bytes(outer, slot, message), CONTEXT, &signature)
        };
        verify().is_ok()
    }
}

/// What is signed. It names the BPQS key, so that no other key can adopt the signature.
pub fn signed_bytes<H: TweakableHash>(outer: &Key<H>, slot: u32, message: &Message) -> Vec<u8> {
    [&outer.encode()[..], &slot.to_le_bytes(), message.as_bytes()].concat()
}
