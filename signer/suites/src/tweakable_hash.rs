//! What verifying XMSS and BPQS asks of a suite.

use derive_where::derive_where;

use crate::address::{Address, Domain};
use crate::{Array, ForeignKey, Key, Kind, Message, Plain, Value};

/// A hash that takes a key's parameter, a tweak that names the hash's place in the key, and a value.
///
/// Each method that hashes takes many inputs and gives one output for each, in their order, so
/// that a suite can fill its vector lanes.
///
/// # Soundness
/// No two places may share an input: not two chains, positions, one-time keys or nodes, and not two
/// of the methods below.
pub trait TweakableHash: Sized + Send + Sync + 'static {
    /// A value on a chain, a leaf or a node.
    type Digest: Value;
    /// The key parameter, which every hash under a key takes.
    type Par: Value;
    /// The randomness that a signer varies until a message hashes to a codeword.
    type Rho: Value;
    /// What a one-time key signs, in the form that the message hash takes.
    type Payload: Plain;
    /// The tweaks that set one one-time key, and one use of it, apart from all others.
    type Context: Plain;
    /// An array with an item for each chain of a one-time key.
    type PerChain<T: Plain>: Array<T> + Plain;
    type MessageHash: Plain;
    /// All that one step on a chain hashes.
    type ChainInput: Plain;
    /// What a proof needs from inside the hash of a leaf, if anything.
    type Capacities: Plain;

    const CHAINS: usize = <Self::PerChain<u8>>::LEN;
    /// The position of a chain's public end.
    const CHAIN_END: usize;
    /// What the digits of a codeword add up to.
    const TARGET_SUM: usize;

    fn context(of: OneTimeUse) -> Self::Context;

    fn message_payload(message: &Message) -> Self::Payload;

    /// What a fallback key signs in place of a user's message.
    fn certificate_payload(block_root: &Self::Digest) -> Self::Payload;

    fn message_hashes(
        &self,
        inputs: impl Iterator<Item = MessageInput<Self>>,
    ) -> Vec<Self::MessageHash>;

    /// A position up to [`Self::CHAIN_END`] for each chain, whatever their sum. `None` for the
    /// hashes that are left out to keep the digits uniform.
    fn digits(hash: &Self::MessageHash) -> Option<Self::PerChain<u8>>;

    /// What is hashed to get `position` on `chain` from the value before it.
    fn chain_input(
        par: &Self::Par,
        context: &Self::Context,
        chain: usize,
        position: usize,
        before: &Self::Digest,
    ) -> Self::ChainInput;

    fn chain_hashes(&self, inputs: &[Self::ChainInput]) -> Vec<Self::Digest>;

    fn leaf_hashes(&self, inputs: &[LeafInput<'_, Self>]) -> Vec<(Self::Digest, Self::Capacities)>;

    fn node_hashes(&self, inputs: impl Iterator<Item = NodeInput<Self>>) -> Vec<Self::Digest>;

    fn node_hash(&self, input: NodeInput<Self>) -> Self::Digest {
        self.node_hashes([input].into_iter())[0]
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

pub struct MessageInput<H: TweakableHash> {
    pub par: H::Par,
    pub context: H::Context,
    pub payload: H::Payload,
    pub rho: H::Rho,
}

pub struct LeafInput<'a, H: TweakableHash> {
    pub par: &'a H::Par,
    pub context: &'a H::Context,
    pub ends: &'a H::PerChain<H::Digest>,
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
