//! What verifying XMSS and BPQS asks of a suite.

use derive_where::derive_where;

use crate::address::{Address, Domain};
use crate::{ForeignKey, Key, Kind, Message, OneTimeHash, Parent, TreeHash};

/// The hash of a suite that has one tree of height 32 for XMSS, BPQS keys, and a committee's tree on
/// the same digests. The rules of [`OneTimeHash`] hold for these methods too.
pub trait TweakableHash: OneTimeHash {
    fn context(of: OneTimeUse) -> Self::Context;

    fn message_payload(message: &Message) -> Self::Payload;

    /// What a fallback key signs in place of a user's message.
    fn certificate_payload(block_root: &Self::Digest) -> Self::Payload;

    fn node_hashes(&self, inputs: impl Iterator<Item = NodeInput<Self>>) -> Vec<Self::Digest>;

    fn node_hash(&self, input: NodeInput<Self>) -> Self::Digest {
        self.node_hashes([input].into_iter())[0]
    }
}

impl<H: TweakableHash> TreeHash for H {
    fn parents(&self, inputs: impl Iterator<Item = Parent<Self>>) -> Vec<Self::Digest> {
        self.node_hashes(inputs.map(NodeInput::from))
    }
}

/// A one-time key, and what it signs for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OneTimeUse {
    /// The XMSS one-time key of a slot.
    Slot(u32),
    /// The BPQS one-time key `at` an address, signing a user's message. The key is made before
    /// `slot` is known, so that must enter the message hash and `rho`, and no chain or leaf.
    Message { at: Address, slot: u32 },
    /// The fallback key at an address, certifying the next block. No slot enters, so it signs one way.
    Certificate(Address),
}

/// A node of some tree, with what it is the hash of. Children go from left to right.
#[derive_where(Clone, Copy)]
pub enum NodeInput<H: TweakableHash> {
    /// Node `index` of an XMSS tree's `level`, where the leaves are level 0.
    Xmss { par: H::Par, level: usize, index: u32, children: [H::Digest; 2] },
    /// A BPQS node over two digests.
    Bpqs { par: H::Par, at: Address, domain: Domain, children: [H::Digest; 2] },
    /// A BPQS node over another scheme's key.
    Foreign { par: H::Par, at: Address, key: ForeignKey<H> },
    /// A leaf of a committee's tree.
    Member { kind: Kind, key: Key<H> },
    /// The node `depth` levels below a committee's root, at `index` among those.
    Committee { depth: usize, index: usize, children: [H::Digest; 2] },
}

impl<H: TweakableHash> From<Parent<H>> for NodeInput<H> {
    #[inline]
    fn from(Parent { par, level, index, children }: Parent<H>) -> Self {
        Self::Xmss { par, level, index, children }
    }
}
