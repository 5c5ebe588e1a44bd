//! Keccak-256 for the transcript and the Merkle trees.
//!
//! A message is a list of limbs, 8 little-endian bytes each, with a [`Domain`]'s tag put in as bytes
//! 24 to 31. Every hash of a signature has zeros there, and a key's owner picks the bytes before.

use std::array::from_fn;

use p3_keccak::Keccak256Hash;
use p3_symmetric::CryptographicHasher;

use crate::field::{Ext, F, LIMBS, limbs, word};

pub const DIGEST_LIMBS: usize = 4;

pub type Digest = [F; DIGEST_LIMBS];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Transcript,
    Leaf,
    Node,
}

impl Domain {
    const fn tag(self) -> &'static [u8; 8] {
        match self {
            Self::Transcript => b"hq1-link",
            Self::Leaf => b"hq1-leaf",
            Self::Node => b"hq1-node",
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

/// A message shorter than a word is filled with zeros, so that the tag keeps its place.
fn byte_len(limbs: usize) -> usize {
    8 * (limbs.max(LIMBS) + 1)
}

fn encode(domain: Domain, message: &[F], bytes: &mut [u8]) {
    let (first, rest) = message.split_at(message.len().min(LIMBS));
    let lanes = bytes.as_chunks_mut().0;
    lanes[LIMBS] = *domain.tag();
    for (at, limbs) in [(0, first), (LIMBS + 1, rest)] {
        for (lane, limb) in lanes[at..].iter_mut().zip(limbs) {
            *lane = limb.to_bits().to_le_bytes();
        }
    }
}

fn decode(bytes: &[u8; 32]) -> Digest {
    from_fn(|i| F::from_le_bytes(bytes.as_chunks().0[i]))
}
