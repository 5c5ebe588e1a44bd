//! The public hashes of a key, and the encoding of a digest as positions on the chains.

use super::address::{Context, Domain, HEIGHT, Layer, PREFIX_LANES, node_address};
use super::sponge::{self, bytes, lanes};
use crate::{Array, LeafInput, Message, MessageInput, OneTimeHash, Parent, Plain, TreeHash, wots};

pub const CHAINS: usize = 58;
pub const DIGIT_BITS: usize = 2;
pub const CHAIN_END: usize = (1 << DIGIT_BITS) - 1;
pub const TARGET_SUM: usize = 106;
/// The chain steps that verifying one layer takes.
pub const STEPS: usize = wots::steps::<Keccak>();

/// The first half of a hash. A parameter and a `rho` are as long.
pub type Word = [u8; 16];

/// The suite's hash, which has no state.
#[derive(Clone, Copy, Debug)]
pub struct Keccak;

/// What a one-time key signs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Payload {
    Message(Message),
    BottomRoot(Word),
}

impl Payload {
    pub fn lanes(&self) -> Vec<u64> {
        match self {
            Self::Message(message) => lanes::<4>(message.as_bytes()).into(),
            Self::BottomRoot(root) => lanes::<2>(root).into(),
        }
    }
}

impl Keccak {
    /// The lanes that every hash of a key starts with.
    #[inline]
    pub fn prefix(par: &Word, address: u64) -> [u64; PREFIX_LANES] {
        Array::join(&[&lanes::<2>(par), &[address, 0]])
    }

    /// What is hashed for a digest. It ends with `rho`.
    pub fn digest_input(input: &MessageInput<Self>) -> Vec<u64> {
        let prefix = Self::prefix(&input.par, input.context.address(Domain::Digest));
        [&prefix[..], &input.payload.lanes(), &lanes::<2>(&input.rho)].concat()
    }

    pub fn leaf_input(input: &LeafInput<'_, Self>) -> [u64; PREFIX_LANES + 2 * CHAINS] {
        let prefix = Self::prefix(input.par, input.context.address(Domain::Leaf));
        Array::join(&[&prefix, &lanes::<{ 2 * CHAINS }>(input.ends.as_flattened())])
    }

    /// Levels are counted through both layers, so the top tree's root is at level 32.
    pub fn node_input(&Parent { par, level, index, children }: &Parent<Self>) -> [u64; 8] {
        let layer = if level <= HEIGHT { Layer::Bottom } else { Layer::Top };
        let address = node_address(layer, level - layer.lowest_level(), index);
        Array::join(&[&Self::prefix(&par, address), &lanes::<4>(children.as_flattened())])
    }
}

impl OneTimeHash for Keccak {
    type Digest = Word;
    type Par = Word;
    type Rho = Word;
    type Payload = Payload;
    type Context = Context;
    type PerChain<T: Plain> = [T; CHAINS];
    type MessageHash = Word;
    type ChainInput = [u64; 8];
    type Capacities = ();

    const CHAIN_END: usize = CHAIN_END;
    const TARGET_SUM: usize = TARGET_SUM;

    fn message_hashes(&self, inputs: impl Iterator<Item = MessageInput<Self>>) -> Vec<Word> {
        words(&Vec::from_iter(inputs.map(|input| Self::digest_input(&input))))
    }

    /// The spare digits must be zero. Else 4,096 digests would share each codeword.
    fn digits(digest: &Word) -> Option<[u8; CHAINS]> {
        let digest = u128::from_le_bytes(*digest);
        let digit = |chain| (digest >> (DIGIT_BITS * chain)) as u8 & CHAIN_END as u8;
        (digest >> (DIGIT_BITS * CHAINS) == 0).then(|| std::array::from_fn(digit))
    }

    #[inline]
    fn chain_input(
        par: &Word,
        context: &Context,
        chain: usize,
        position: usize,
        before: &Word,
    ) -> [u64; 8] {
        let prefix = Self::prefix(par, context.step_address(position - 1));
        Array::join(&[&prefix, &lanes::<2>(before), &[chain as u64, 0]])
    }

    fn chain_hashes(&self, inputs: &[[u64; 8]]) -> Vec<Word> {
        words(inputs)
    }

    fn leaf_hashes(&self, inputs: &[LeafInput<'_, Self>]) -> Vec<(Word, ())> {
        let leaves = words(&Vec::from_iter(inputs.iter().map(Self::leaf_input)));
        leaves.into_iter().map(|leaf| (leaf, ())).collect()
    }
}

impl TreeHash for Keccak {
    fn parents(&self, inputs: impl Iterator<Item = Parent<Self>>) -> Vec<Word> {
        words(&Vec::from_iter(inputs.map(|input| Self::node_input(&input))))
    }
}

fn words(inputs: &[impl AsRef<[u64]>]) -> Vec<Word> {
    sponge::hash_each(inputs).iter().map(|hash| bytes(hash)).collect()
}
