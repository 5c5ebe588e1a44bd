//! The helper's records, the parties' pads, and the file that holds the records.

use std::ops::Range;

use hq_keys::parts::Seed;
use hq_suites::koala::encoding::{CHAIN_END, CHAINS, Digits};
use hq_suites::koala::xmss::HEIGHT;
use hq_suites::koala::{DIGEST_BYTES, Key};
use zeroize::Zeroizing;

use crate::secret::{Stream, Wiped};
use crate::{Cluster, Parties};

/// The dealer refuses to make more than this: 64 GiB.
pub const MAX_HELPER_BYTES: u64 = 64 << 30;

pub const FILE: &str = "shares.bin";
/// The format's name and version. The cluster's id follows, then the records by slot and quorum.
pub const MAGIC: &[u8] = b"hqth\x01";
pub const HEADER: usize = MAGIC.len() + 32;

pub const COIN: Range<usize> = 0..32;
pub const PATH: Range<usize> = COIN.end..COIN.end + HEIGHT * DIGEST_BYTES;
/// The padded part of a record. Each party's tag on the coin follows.
pub const PADDED: usize = PATH.end + CHAINS * (CHAIN_END + 1) * DIGEST_BYTES;
/// What a signature takes from a record, besides the coin.
pub const SIGNED: usize = (HEIGHT + CHAINS) * DIGEST_BYTES;
const TAG: usize = 32;

/// A party's PRF key, and the public key that it is for.
pub struct Share {
    pub prf: Seed,
    pub key: Key,
}

/// How many bytes the helper of `cluster` stores.
pub fn helper_bytes(cluster: &Cluster) -> u64 {
    HEADER as u64 + cluster.plan().slots * (quorums(cluster).len() * size(cluster)) as u64
}

pub fn quorums(cluster: &Cluster) -> Vec<Parties> {
    cluster.everyone().subsets(cluster.quorum()).collect()
}

pub fn size(cluster: &Cluster) -> usize {
    PADDED + TAG * cluster.everyone().len()
}

pub const fn value(chain: usize, position: usize) -> Range<usize> {
    let start = PATH.end + (chain * (CHAIN_END + 1) + position) * DIGEST_BYTES;
    start..start + DIGEST_BYTES
}

pub const fn tag(party: usize) -> Range<usize> {
    PADDED + TAG * party..PADDED + TAG * (party + 1)
}

/// The path and the codeword's positions, from a record or a pad.
pub fn select(padded: &[u8], digits: &Digits) -> Wiped<u8> {
    let values = digits.iter().enumerate().map(|(chain, &digit)| value(chain, digit.into()));
    Wiped::join(SIGNED, [PATH].into_iter().chain(values).map(|range| &padded[range]))
}

impl Share {
    pub const BYTES: usize = 32 + Key::BYTES;

    pub fn encode(&self) -> Wiped<u8> {
        Wiped::join(Self::BYTES, [self.prf.as_bytes(), &self.key.encode()[..]])
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (prf, key) = bytes.split_first_chunk()?;
        Some(Self { prf: Seed::new(prf), key: Key::decode(key).ok()? })
    }

    /// XORs the start of this party's pad into `padded`.
    ///
    /// Without the quorum in the input, a party's pads would cancel between records, and the
    /// records of three quorums could XOR to the secret.
    pub fn pad(&self, slot: u32, quorum: Parties, padded: &mut [u8]) {
        let detail =
            [&self.key.encode()[..], &quorum.0.to_le_bytes(), &slot.to_le_bytes()].concat();
        Stream::new(&self.prf, "pad", &detail).xor_into(padded);
    }

    /// The dealer's word to this party that `coin` is the slot's. It is the same in every quorum.
    pub fn tag(&self, slot: u32, coin: &[u8]) -> Zeroizing<[u8; TAG]> {
        self.prf.derive("coin tag", &[&self.key.encode()[..], &slot.to_le_bytes(), coin].concat())
    }
}
