//! BPQS-EXT over any Winternitz scheme, from "Blockchained Post-Quantum Signatures".
//!
//! Each level is a node over two one-time keys: one signs a message, and its fallback signs the next
//! level's node. The public key is the first node and a parameter. Signature j has a link for each
//! level from j back to 0: a one-time signature, then the root of the level's other key.

use super::{ChainHash, Encoding, Winternitz};
use crate::{InvalidSignature, Message, ParseError};

/// How many times a BPQS-EXT key signs, which bounds the work of verifying.
pub const EXT_SIGNATURES: u16 = 1024;

/// The parameters of one level's three hashes.
pub struct LevelPars<D> {
    /// Of the key that signs a message.
    pub message: D,
    /// Of the key that signs the next level.
    pub fallback: D,
    /// Of the node over both.
    pub node: D,
}

impl<H: ChainHash, E: Encoding> Winternitz<H, E> {
    /// Checks an encoded signature of `hq_keys::ExtKey` against its encoded public key.
    pub fn verify_ext(
        &self,
        public_key: &[u8],
        message: &Message,
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        let (key, what) = (self.digests(public_key, 2, "the public key")?, "the signature");
        let link = self.encoding.chains() + 2;
        let levels = signature.len() / (link * H::BYTES);
        if !(1..=EXT_SIGNATURES.into()).contains(&levels) {
            return Err(
                ParseError::Malformed { what, fault: "has too few or too many links" }.into()
            );
        }
        let (digests, mut below) = (self.digests(signature, levels * link, what)?, None);
        for (number, digests) in (0..levels as u16).rev().zip(digests.chunks(link)) {
            let (level, wots, other) = (
                LevelPars::new(&self.hash, &key[1], number),
                &digests[..link - 1],
                digests[link - 1],
            );
            let roots = match below {
                None => [self.recover(&level.message, message, wots)?, other],
                Some(node) => {
                    [other, self.recover(&level.fallback, &certified(&self.hash, &node), wots)?]
                }
            };
            below = Some(self.hash.root(&level.node, &roots));
        }
        if below == Some(key[0]) { Ok(()) } else { Err(InvalidSignature::WrongRoot) }
    }
}

impl<D> LevelPars<D> {
    /// No chain hashes at position 0, so no two roles or levels of a key share a parameter.
    /// `number` is below [`EXT_SIGNATURES`].
    pub fn new(hash: &impl ChainHash<Digest = D>, par: &D, number: u16) -> Self {
        let [message, fallback, node] =
            [0, 1, 2].map(|role| hash.step(par, 3 * number + role, 0, par));
        Self { message, fallback, node }
    }
}

/// What a fallback key signs: the next node, cut to the length of any other message.
pub fn certified<H: ChainHash>(hash: &H, node: &H::Digest) -> Message {
    let mut bytes = Vec::new();
    hash.encode(node, &mut bytes);
    std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)).into()
}
