//! What verifying a one-time signature and its path asks of every suite.

use crate::{Array, Plain, Value};

/// A hash that takes a key's parameter, a tweak that names the hash's place in the key, and a value.
///
/// Each method that hashes takes many inputs and gives one output for each, in their order, so
/// that a suite can fill its vector lanes.
///
/// # Soundness
/// No two places may share an input: not two chains, positions, one-time keys or nodes, and not two
/// of the methods below.
pub trait OneTimeHash: Sized + Send + Sync + 'static {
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
}

/// The hash of an XMSS tree's inner nodes, under the rules of [`OneTimeHash`].
pub trait TreeHash: OneTimeHash {
    fn parents(&self, inputs: impl Iterator<Item = Parent<Self>>) -> Vec<Self::Digest>;
}

pub struct MessageInput<H: OneTimeHash> {
    pub par: H::Par,
    pub context: H::Context,
    pub payload: H::Payload,
    pub rho: H::Rho,
}

pub struct LeafInput<'a, H: OneTimeHash> {
    pub par: &'a H::Par,
    pub context: &'a H::Context,
    pub ends: &'a H::PerChain<H::Digest>,
}

/// Node `index` of an XMSS tree's `level`, where the leaves are level 0.
pub struct Parent<H: OneTimeHash> {
    pub par: H::Par,
    pub level: usize,
    pub index: u32,
    /// Left, then right.
    pub children: [H::Digest; 2],
}

impl<H: OneTimeHash> Parent<H> {
    /// The parent of `node`, which is at `level` on the path of `slot`.
    #[inline]
    pub fn on_path(
        par: &H::Par,
        slot: u32,
        level: usize,
        node: &H::Digest,
        sibling: &H::Digest,
    ) -> Self {
        let children = if slot >> level & 1 == 0 { [*node, *sibling] } else { [*sibling, *node] };
        let (level, index) = parent_place(slot, level);
        Self { par: *par, level, index, children }
    }
}

/// The level and index of the node above `level` on the path of `slot`.
pub const fn parent_place(slot: u32, level: usize) -> (usize, u32) {
    (level + 1, slot >> level >> 1)
}
