//! A committee's Merkle tree in the field of its suite.

#![allow(missing_docs, reason = "internal to the workspace")]

use crate::{Kind, ParseError, PublicKey, Suite, goldilocks, in_field, koala};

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
        in_field!(suite, field => {
            let leaf = |(at, (kind, key))| Ok((kind, field::Key::of(key).map_err(|e| (at, e))?));
            let leaves: Vec<_> = members.enumerate().map(leaf).collect::<Result<_, _>>()?;
            Ok(field::roster::Roster::new(field::Hasher::of(suite), leaves.into_iter()).into())
        })
    }

    /// The node `depth` levels below the root, at `index` among those.
    pub fn node(&self, depth: usize, index: usize) -> [u8; 32] {
        match self {
            Self::Koala(tree) => koala::bytes::of_digest(&tree.node(depth, index)),
            Self::Goldilocks(tree) => goldilocks::bytes::of_digest(&tree.node(depth, index)),
        }
    }
}

impl From<koala::roster::Roster> for CommitteeTree {
    fn from(tree: koala::roster::Roster) -> Self {
        Self::Koala(tree)
    }
}

impl From<goldilocks::roster::Roster> for CommitteeTree {
    fn from(tree: goldilocks::roster::Roster) -> Self {
        Self::Goldilocks(tree)
    }
}
