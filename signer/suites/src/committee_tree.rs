//! A committee's Merkle tree in the values of its suite.

use crate::roster::Roster;
use crate::{
    Family, Key, Kind, ParseError, PublicKey, Suite, TweakableHash, goldilocks, keccak, koala,
};

#[derive(Clone, Debug)]
pub enum CommitteeTree {
    Koala(koala::roster::Roster),
    Goldilocks(goldilocks::roster::Roster),
    Keccak(keccak::roster::Roster),
}

impl CommitteeTree {
    /// Fails with the position of the first key that the suite cannot have.
    pub fn new<'a>(
        suite: Suite,
        members: impl Iterator<Item = (Kind, &'a PublicKey)>,
    ) -> Result<Self, (usize, ParseError)> {
        match Family::of(suite) {
            Family::Koala(suite) => roster(suite.hasher(), members).map(Self::Koala),
            Family::Goldilocks => roster(goldilocks::hasher(), members).map(Self::Goldilocks),
            Family::Keccak => keccak_roster(members).map(Self::Keccak),
        }
    }

    /// The node `depth` levels below the root, at `index` among those.
    pub fn node(&self, depth: usize, index: usize) -> [u8; 32] {
        match self {
            Self::Koala(tree) => koala::bytes::of_digest(&tree.node(depth, index)),
            Self::Goldilocks(tree) => goldilocks::bytes::of_digest(&tree.node(depth, index)),
            Self::Keccak(tree) => tree.node(depth, index),
        }
    }

    /// `None` for a suite of another field.
    pub const fn koala(&self) -> Option<&koala::roster::Roster> {
        match self {
            Self::Koala(tree) => Some(tree),
            Self::Goldilocks(_) | Self::Keccak(_) => None,
        }
    }
}

fn roster<'a, H: TweakableHash>(
    hash: &H,
    members: impl Iterator<Item = (Kind, &'a PublicKey)>,
) -> Result<Roster<H::Digest>, (usize, ParseError)> {
    let mut leaves = Vec::with_capacity(members.size_hint().0);
    for (at, (kind, key)) in members.enumerate() {
        leaves.push((kind, Key::<H>::of(key).map_err(|error| (at, error))?));
    }
    Ok(Roster::new(hash, leaves.into_iter()))
}

fn keccak_roster<'a>(
    members: impl Iterator<Item = (Kind, &'a PublicKey)>,
) -> Result<keccak::roster::Roster, (usize, ParseError)> {
    let key = |(at, (kind, key))| match kind {
        Kind::Xmss => Key::of(key).map_err(|error| (at, error)),
        // A leaf holds no kind, so two committees would have one root.
        Kind::Bpqs => Err((at, ParseError::NoBpqs)),
    };
    Ok(keccak::roster::new(&members.enumerate().map(key).collect::<Result<Vec<_>, _>>()?))
}
