//! A suite's two permutations as a tweakable hash.

use p3_field::PrimeCharacteristicRing;

use super::permuter::{Permute, Permuter};
use super::tweak::Context;
use super::{CHAIN_END, CHAINS, Digits, FieldSuite, TARGET_SUM, bytes, inputs};
use crate::{
    Array, LeafInput, Message, MessageInput, NodeInput, OneTimeHash, OneTimeUse, Plain,
    TweakableHash,
};

/// Everything that differs between the suites of one field.
pub struct Hasher<S: FieldSuite> {
    pub narrow: Permuter<S::F, S::Narrow>,
    pub wide: Permuter<S::F, S::Wide>,
    /// Where the leaf sponge's capacity starts.
    pub capacity: S::Capacity,
}

impl<S: FieldSuite> Hasher<S> {
    /// How many elements the leaf sponge absorbs at a time.
    pub const RATE: usize = S::Wide::LEN - S::Capacity::LEN;
    pub const LEAF_BLOCKS: usize =
        (S::Par::LEN + S::Tweak::LEN + CHAINS * S::Digest::LEN).div_ceil(Self::RATE);

    pub(crate) fn new(
        narrow: impl Permute<S::F, S::Narrow> + 'static,
        wide: impl Permute<S::F, S::Wide> + 'static,
    ) -> Self {
        const { assert!(S::Capacities::LEN == Self::LEAF_BLOCKS - 1) };
        let wide = Permuter::new(wide);
        let lengths = [S::Par::LEN, S::Tweak::LEN, CHAINS, S::Digest::LEN];
        let domain = lengths.iter().fold(0, |sum, &length| sum << 32 | length as u128);
        let capacity = wide.compress_to(&bytes::limbs::<S::F, _>(domain));
        Self { narrow: Permuter::new(narrow), wide, capacity }
    }

    /// The tweaked hash of two digests.
    pub fn node(
        &self,
        par: &[S::F],
        tweak: &[S::F],
        left: &S::Digest,
        right: &S::Digest,
    ) -> S::Digest {
        self.wide.compress_to(&Array::join(&[par, tweak, left.as_ref(), right.as_ref()]))
    }

    /// Overwrites the rate of the leaf sponge's `state` with block number `block` of its input.
    #[inline(always)]
    pub(super) fn absorb<R: Clone + Default>(
        state: &mut [R],
        (par, tweak, ends): (&[R], &[R], &[impl AsRef<[R]>]),
        block: usize,
    ) {
        for (i, element) in state[S::Capacity::LEN..].iter_mut().enumerate() {
            *element = inputs::leaf_element::<S, R>(par, tweak, ends, block * Self::RATE + i);
        }
    }
}

impl<S: FieldSuite> OneTimeHash for Hasher<S> {
    type Digest = S::Digest;
    type Par = S::Par;
    type Rho = S::Rho;
    type Payload = S::Payload;
    type Context = Context<S>;
    type PerChain<T: Plain> = [T; CHAINS];
    type MessageHash = S::MessageHash;
    type ChainInput = S::Narrow;
    type Capacities = S::Capacities;

    const CHAIN_END: usize = CHAIN_END;
    const TARGET_SUM: usize = TARGET_SUM;

    fn message_hashes(
        &self,
        inputs: impl Iterator<Item = MessageInput<Self>>,
    ) -> Vec<S::MessageHash> {
        let inputs = inputs.map(|one| one.context.message_input(&one.par, &one.payload, &one.rho));
        self.wide.compress_each_to(&inputs.collect::<Vec<_>>())
    }

    fn digits(hash: &S::MessageHash) -> Option<Digits> {
        S::digits(hash)
    }

    #[inline]
    fn chain_input(
        par: &S::Par,
        context: &Context<S>,
        chain: usize,
        position: usize,
        before: &S::Digest,
    ) -> S::Narrow {
        context.chain_input(par, chain, position, before)
    }

    fn chain_hashes(&self, inputs: &[S::Narrow]) -> Vec<S::Digest> {
        self.narrow.compress_each_to(inputs)
    }

    fn leaf_hashes(&self, inputs: &[LeafInput<'_, Self>]) -> Vec<(S::Digest, S::Capacities)> {
        let mut states = vec![S::Wide::join(&[self.capacity.as_ref()]); inputs.len()];
        let blank = S::Capacities::from_fn(|_| Array::from_fn(|_| S::F::ZERO));
        let mut hashed = vec![(S::Digest::default(), blank); inputs.len()];
        for block in 0..Self::LEAF_BLOCKS {
            for (input, state) in inputs.iter().zip(&mut states) {
                let parts =
                    (input.par.as_ref(), input.context.leaf_tweak.as_ref(), &input.ends[..]);
                Self::absorb(state.as_mut(), parts, block);
            }
            self.wide.permute_each(&mut states);
            for ((leaf, capacities), state) in hashed.iter_mut().zip(&states) {
                match capacities.as_mut().get_mut(block) {
                    Some(capacity) => *capacity = Array::from_fn(|i| state[i]),
                    None => *leaf = Array::from_fn(|i| state[S::Capacity::LEN + i]),
                }
            }
        }
        hashed
    }
}

impl<S: FieldSuite> TweakableHash for Hasher<S> {
    fn context(of: OneTimeUse) -> Context<S> {
        Context::new(of)
    }

    fn message_payload(message: &Message) -> S::Payload {
        bytes::limbs_of_bytes::<S::F, _>(message.as_bytes())
    }

    fn certificate_payload(block_root: &S::Digest) -> S::Payload {
        Array::join(&[block_root.as_ref()])
    }

    fn node_hashes(&self, inputs: impl Iterator<Item = NodeInput<Self>>) -> Vec<S::Digest> {
        self.wide.compress_each_to(&inputs.map(inputs::node).collect::<Vec<_>>())
    }

    fn node_hash(&self, input: NodeInput<Self>) -> S::Digest {
        self.wide.compress_to(&inputs::node(input))
    }
}
