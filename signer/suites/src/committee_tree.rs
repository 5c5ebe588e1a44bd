//! A committee's Merkle tree in the values of its suite.

use crate::roster::Roster;
use crate::{Family, Key, Kind, ParseError, PublicKey, Suite, TweakableHash, goldilocks, koala};

#[derive(Clone, Debug)]
pub enum CommitteeTree {
    Koala(koala::roster::Roster),
    Goldilocks(goldilocks::roster::Roster),
}

impl CommitteeTree {
    /// Fails with the position of the first key that is not of the suite's field.
    pub fn new<'a>(
        suite: Suite,
        members: impl Iterator<Item = (Kind, &'a PublicKey)>,
    ) -> Result<Self, (usize, ParseError)> {
        match Family::of(suite) {
            Family::Koala(suite) => roster(suite.hasher(), members).map(Self::Koala),
            Family::Goldilocks => roster(goldilocks::hasher(), members).map(Self::Goldilocks),
        }
    }

    /// The node `depth` levels below the root, at `index` among those.
    pub fn node(&self, depth: usize, index: usize) -> [u8; 32] {
        match self {
            Self::Koala(tree) => koala::bytes::of_digest(&tree.node(depth, index)),
            Self::Goldilocks(tree) => goldilocks::bytes::of_digest(&tree.node(depth, index)),
        }
    }

    /// `None` for a suite of another field.
    pub const fn koala(&self) -> Option<&koala::roster::Roster> {
        match self {
            Self::Koala(tree) => Some(tree),
            Self::Goldilocks(_) => None,
        }
    }
}

fn roster<'a, H: TweakableHash>(
    hash: &H,
    members: impl Iterator<Item = (Kind, &'a PublicKey)>,
) -> Result<Roster<H>, (usize, ParseError)> {
    let mut leaves = Vec::with_capacity(members.size_hint().0);
    for (at, (kind, key)) in members.enumerate() {
        leaves.push((kind, Key::<H>::of(key).map_err(|error| (at, error))?));
    }
    Ok(Roster::new(hash, leaves.into_iter()))
}
