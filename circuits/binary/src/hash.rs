//! Keccak-256 for the transcript and the Merkle trees.
//!
//! A message is a list of limbs, 8 little-endian bytes each, and then a [`Domain`]'s tag of 4 bytes.
//! So it is never an input of a signature or a committee, whose lengths are multiples of 8.

use std::array::from_fn;
use std::iter::zip;

use p3_keccak::Keccak256Hash;
use p3_symmetric::CryptographicHasher;

use crate::field::{Ext, F, LIMBS, limbs, word};

pub const DIGEST_LIMBS: usize = 4;
const TAG_BYTES: usize = 4;

pub type Digest = [F; DIGEST_LIMBS];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Transcript,
    Leaf,
    Node,
}

impl Domain {
    const fn tag(self) -> &'static [u8; TAG_BYTES] {
        match self {
            Self::Transcript => b"link",
            Self::Leaf => b"leaf",
            Self::Node => b"node",
        }
    }
}

/// The transcript's digest after `words`.
pub fn link(before: [Ext; 2], words: &[Ext]) -> [Ext; 2] {
    let message: Vec<_> =
        digest_of(before).into_iter().chain(words.iter().copied().flat_map(limbs)).collect();
    let mut bytes = vec![0; byte_len(message.len())];
    encode(Domain::Transcript, &message, &mut bytes);
    words_of(decode(&Keccak256Hash.hash_slice(&bytes)))
}

/// The digests of `messages`, which have `len` limbs each, computed in vector lanes.
pub fn many(domain: Domain, messages: &[F], len: usize) -> Vec<Digest> {
    let mut bytes = vec![0; messages.len() / len * byte_len(len)];
    for (message, bytes) in messages.chunks_exact(len).zip(bytes.chunks_exact_mut(byte_len(len))) {
        encode(domain, message, bytes);
    }
    let mut digests = vec![[0; 32]; messages.len() / len];
    Keccak256Hash.hash_many(&bytes, &mut digests);
    digests.iter().map(decode).collect()
}

/// The parent of each pair of children.
pub fn nodes(children: &[[Digest; 2]]) -> Vec<Digest> {
    many(Domain::Node, children.as_flattened().as_flattened(), 2 * DIGEST_LIMBS)
}

pub fn words_of(digest: Digest) -> [Ext; 2] {
    [word(&digest), word(&digest[LIMBS..])]
}

pub fn digest_of(words: [Ext; 2]) -> Digest {
    from_fn(|i| limbs(words[i / LIMBS])[i % LIMBS])
}

const fn byte_len(limbs: usize) -> usize {
    limbs * size_of::<F>() + TAG_BYTES
}

fn encode(domain: Domain, message: &[F], bytes: &mut [u8]) {
    let (lanes, tag) = bytes.as_chunks_mut();
    zip(lanes, message).for_each(|(lane, limb)| *lane = limb.to_bits().to_le_bytes());
    tag.copy_from_slice(domain.tag());
}

fn decode(bytes: &[u8; 32]) -> Digest {
    from_fn(|i| F::from_le_bytes(bytes.as_chunks().0[i]))
}
