//! Generalized XMSS as the lean chain has it: the signature's bytes, and its walk to the root.

use p3_field::PrimeCharacteristicRing;

use super::encoding::CHAINS;
use super::{
    DIGEST_BYTES, Digest, ELEMENT_BYTES, F, Hasher, Key, Par, RHO_LEN, WIDE, bytes, compress_input,
    tweak, wots,
};
use crate::{InvalidSignature, Message, ParseError};

pub const HEIGHT: usize = 32;

/// The size of a signature in the lean chain's current scheme, and in no suite.
const LEAN_XMSS_BYTES: usize = 2404;
const WHAT: &str = "the signature";
const RHO_END: usize = 4 + ELEMENT_BYTES * RHO_LEN;
const PATH_AT: usize = RHO_END + 4;
const SIBLINGS_AT: usize = PATH_AT + 4;
const VALUES_AT: usize = SIBLINGS_AT + HEIGHT * DIGEST_BYTES;
/// Where each SSZ offset stands, and its only valid value.
const OFFSETS: [(usize, u32); 3] = [(0, PATH_AT as u32), (RHO_END, VALUES_AT as u32), (PATH_AT, 4)];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub wots: wots::Signature,
    /// Siblings, leaf level first.
    pub path: [Digest; HEIGHT],
}

impl Signature {
    pub const BYTES: usize = VALUES_AT + CHAINS * DIGEST_BYTES;

    pub fn decode(encoded: &[u8]) -> Result<Self, ParseError> {
        if encoded.len() == LEAN_XMSS_BYTES {
            return Err(ParseError::LeanXmss { what: WHAT, found: LEAN_XMSS_BYTES });
        }
        if encoded.len() != Self::BYTES {
            let (expected, found) = (Self::BYTES, encoded.len());
            return Err(ParseError::Length { what: WHAT, expected, found });
        }
        if OFFSETS.iter().any(|&(at, offset)| encoded[at..at + 4] != offset.to_le_bytes()) {
            return Err(ParseError::Offset { what: WHAT });
        }
        let rho = bytes::decode(&encoded[4..RHO_END], WHAT)?;
        let path = bytes::decode_each(&encoded[SIBLINGS_AT..VALUES_AT], WHAT)?;
        let values = bytes::decode_each(&encoded[VALUES_AT..], WHAT)?;
        Ok(Self { wots: wots::Signature { rho, values }, path })
    }

    pub fn encode(&self) -> Vec<u8> {
        let [to_path, to_values, to_siblings] = OFFSETS.map(|(_, offset)| offset.to_le_bytes());
        let mut out = Vec::with_capacity(Self::BYTES);
        out.extend(to_path);
        bytes::encode(&self.wots.rho, &mut out);
        out.extend(to_values);
        out.extend(to_siblings);
        bytes::encode(self.path.as_flattened(), &mut out);
        bytes::encode(self.wots.values.as_flattened(), &mut out);
        out
    }
}

/// The tweaks of the one-time key for `slot`.
pub fn context(slot: u32) -> wots::Context {
    wots::Context {
        message_tweak: tweak::message(slot),
        message_suffix: F::ZERO,
        chain_base: tweak::chain_base(slot),
        leaf_tweak: tweak::tree(0, slot),
    }
}

/// The tweak of the node above `level` on the path of `slot`.
pub fn parent_tweak(slot: u32, level: usize) -> super::Tweak {
    tweak::tree(level + 1, slot >> level >> 1)
}

/// What is compressed to get the parent of `node`, which is at `level` on the path of `slot`.
pub fn parent_input(
    par: &Par,
    slot: u32,
    level: usize,
    node: &Digest,
    sibling: &Digest,
) -> [F; WIDE] {
    let (left, right) = if slot >> level & 1 == 0 { (node, sibling) } else { (sibling, node) };
    compress_input(par, &parent_tweak(slot, level), left, right)
}

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub par: Par,
    pub slot: u32,
    pub message: &'a Message,
    pub signature: &'a Signature,
}

impl<'a> Job<'a> {
    pub fn wots(&self) -> wots::Job<'a> {
        wots::Job {
            par: self.par,
            context: context(self.slot),
            message: bytes::limbs_of_bytes(self.message.as_bytes()),
            signature: &self.signature.wots,
        }
    }
}

/// Every value that verification passes through.
#[derive(Clone, Debug)]
pub struct Walk {
    pub wots: wots::Walk,
    /// The node at each level, from the leaf to the root.
    pub nodes: [Digest; HEIGHT + 1],
}

impl Walk {
    /// The root that the signature leads to.
    pub fn root(&self) -> Result<Digest, InvalidSignature> {
        self.wots.digits.map(|_| self.nodes[HEIGHT]).ok_or(InvalidSignature::NoCodeword)
    }

    pub fn check(&self, key: &Key) -> Result<(), InvalidSignature> {
        if self.root()? == key.root { Ok(()) } else { Err(InvalidSignature::WrongRoot) }
    }
}

/// Walks each signature to its root, all of them side by side in vector lanes.
pub fn walk(hasher: &Hasher, jobs: &[Job<'_>]) -> Vec<Walk> {
    let one_time: Vec<_> = jobs.iter().map(Job::wots).collect();
    let start = |wots: wots::Walk| Walk { nodes: [wots.leaf; HEIGHT + 1], wots };
    let mut walks: Vec<_> = wots::walk(hasher, &one_time).into_iter().map(start).collect();
    for level in 0..HEIGHT {
        let input = |(job, walk): (&Job<'_>, &Walk)| {
            parent_input(&job.par, job.slot, level, &walk.nodes[level], &job.signature.path[level])
        };
        let inputs: Vec<_> = jobs.iter().zip(&walks).map(input).collect();
        for (walk, parent) in walks.iter_mut().zip(hasher.wide.compress_each(&inputs)) {
            walk.nodes[level + 1] = parent;
        }
    }
    walks
}
