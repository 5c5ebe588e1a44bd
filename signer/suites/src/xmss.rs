//! Generalized XMSS as the lean chain has it: the signature's bytes, and its walk to the root.

use derive_where::derive_where;

pub use crate::one_time_hash::parent_place;
use crate::wots::{self, OneTimeCheck};
use crate::{
    InvalidSignature, Key, Message, NodeInput, OneTimeUse, Parent, ParseError, TweakableHash,
    Value, keccak,
};

pub const HEIGHT: usize = 32;

const WHAT: &str = "the signature";

#[derive_where(Clone, Debug, PartialEq, Eq)]
pub struct Signature<H: TweakableHash> {
    pub wots: wots::Signature<H>,
    /// Siblings, leaf level first.
    pub path: [H::Digest; HEIGHT],
}

impl<H: TweakableHash> Signature<H> {
    pub const BYTES: usize = Self::VALUES_AT + wots::Signature::<H>::VALUES_BYTES;

    const RHO_END: usize = 4 + H::Rho::BYTES;
    const PATH_AT: usize = Self::RHO_END + 4;
    const SIBLINGS_AT: usize = Self::PATH_AT + 4;
    const VALUES_AT: usize = Self::SIBLINGS_AT + HEIGHT * H::Digest::BYTES;
    /// Where each SSZ offset stands, and its only valid value.
    const OFFSETS: [(usize, u32); 3] =
        [(0, Self::PATH_AT as u32), (Self::RHO_END, Self::VALUES_AT as u32), (Self::PATH_AT, 4)];

    pub fn decode(encoded: &[u8]) -> Result<Self, ParseError> {
        match encoded.len() {
            found if found == Self::BYTES => {}
            found @ keccak::Signature::BYTES => {
                return Err(ParseError::LeanXmss { what: WHAT, found });
            }
            found => return Err(ParseError::Length { what: WHAT, expected: Self::BYTES, found }),
        }
        if Self::OFFSETS.iter().any(|&(at, offset)| encoded[at..at + 4] != offset.to_le_bytes()) {
            return Err(ParseError::Offset { what: WHAT });
        }
        let rho = H::Rho::decode(&encoded[4..Self::RHO_END], WHAT)?;
        let mut path = [H::Digest::default(); HEIGHT];
        Value::decode_each(&mut path, &encoded[Self::SIBLINGS_AT..Self::VALUES_AT], WHAT)?;
        Ok(Self { wots: wots::Signature::decode(rho, &encoded[Self::VALUES_AT..], WHAT)?, path })
    }

    pub fn encode(&self) -> Vec<u8> {
        let [to_path, to_values, to_siblings] =
            Self::OFFSETS.map(|(_, offset)| offset.to_le_bytes());
        let mut out = Vec::with_capacity(Self::BYTES);
        out.extend(to_path);
        self.wots.rho.encode(&mut out);
        out.extend(to_values);
        out.extend(to_siblings);
        H::Digest::encode_each(&self.path, &mut out);
        H::Digest::encode_each(self.wots.values.as_ref(), &mut out);
        out
    }
}

/// The parent of `node`, which is at `level` on the path of `slot`.
#[inline]
pub fn parent<H: TweakableHash>(
    par: &H::Par,
    slot: u32,
    level: usize,
    node: &H::Digest,
    sibling: &H::Digest,
) -> NodeInput<H> {
    Parent::on_path(par, slot, level, node, sibling).into()
}

/// An XMSS signature, with what it is checked against but for the root.
#[derive_where(Clone, Copy)]
pub struct XmssCheck<'a, H: TweakableHash> {
    pub par: H::Par,
    pub slot: u32,
    pub message: &'a Message,
    pub signature: &'a Signature<H>,
}

impl<'a, H: TweakableHash> XmssCheck<'a, H> {
    pub fn wots(&self) -> OneTimeCheck<'a, H> {
        OneTimeCheck {
            par: self.par,
            context: H::context(OneTimeUse::Slot(self.slot)),
            message: H::message_payload(self.message),
            signature: &self.signature.wots,
        }
    }
}

/// Every value that verification passes through.
#[derive_where(Clone, Debug)]
pub struct Walk<H: TweakableHash> {
    pub wots: wots::Walk<H>,
    /// The node at each level, from the leaf to the root.
    pub nodes: [H::Digest; HEIGHT + 1],
}

impl<H: TweakableHash> Walk<H> {
    /// The root that the signature leads to.
    pub fn root(&self) -> Result<H::Digest, InvalidSignature> {
        self.wots.checked_leaf().map(|_| self.nodes[HEIGHT])
    }

    pub fn check(&self, key: &Key<H>) -> Result<(), InvalidSignature> {
        if self.root()? == key.root { Ok(()) } else { Err(InvalidSignature::WrongRoot) }
    }
}

/// Walks each signature to its root, all of them side by side in vector lanes.
pub fn walk<H: TweakableHash>(hash: &H, checks: &[XmssCheck<'_, H>]) -> Vec<Walk<H>> {
    let one_time: Vec<_> = checks.iter().map(XmssCheck::wots).collect();
    let start = |wots: wots::Walk<H>| Walk { nodes: [wots.leaf; HEIGHT + 1], wots };
    let mut walks: Vec<_> = wots::walk(hash, &one_time).into_iter().map(start).collect();
    for level in 0..HEIGHT {
        let parents = hash.node_hashes(checks.iter().zip(&walks).map(|(check, walk)| {
            parent(&check.par, check.slot, level, &walk.nodes[level], &check.signature.path[level])
        }));
        for (walk, parent) in walks.iter_mut().zip(parents) {
            walk.nodes[level + 1] = parent;
        }
    }
    walks
}
