//! The parts of XMSS that are computed in the clear: the codeword, known chains, and the tree.

use std::ops::RangeInclusive;

use hq_keys::parts::{Seed, Tree, filler_places};
use hq_scheme::Message;
use hq_suites::KoalaSuite;
use hq_suites::koala::encoding::{self, CHAINS, Digits};
use hq_suites::koala::wots::{CAPACITY, LEAF_BLOCKS, leaf_block};
use hq_suites::koala::{
    DIGEST_LEN, Digest, F, Hasher, Key, Par, RHO_LEN, Rho, WIDE, bytes, concat, xmss,
};

use crate::secret::{Stream, Wiped};

/// The hashes under one key parameter.
#[derive(Clone, Copy)]
pub struct Hashes {
    hasher: &'static Hasher,
    pub par: Par,
}

impl Hashes {
    pub fn new(suite: KoalaSuite, par: Par) -> Self {
        Self { hasher: suite.hasher(), par }
    }

    /// The first `rho` of the coin's stream that gives a codeword. Nobody has a choice in it.
    pub fn codeword(&self, slot: u32, message: &Message, coin: &[u8; 32]) -> (Rho, Digits) {
        const ATTEMPTS_AT_ONCE: usize = 64;
        let detail = [&slot.to_le_bytes()[..], message.as_bytes()].concat();
        let mut stream = Stream::new(&Seed::new(coin), "rho", &detail);
        let (context, limbs) = (xmss::context(slot), bytes::limbs_of_bytes(message.as_bytes()));
        loop {
            let rhos = stream.elements(ATTEMPTS_AT_ONCE * RHO_LEN);
            let rhos: &[Rho] = rhos.as_chunks().0;
            let inputs: Vec<_> =
                rhos.iter().map(|rho| context.message_input(&self.par, &limbs, rho)).collect();
            let mut attempts = rhos.iter().zip(self.hasher.wide.compress_each(&inputs));
            if let Some(found) = attempts.find_map(|(rho, h)| Some((*rho, encoding::codeword(&h)?)))
            {
                return found;
            }
        }
    }

    /// Hashes each chain that is `wanted` from the position before to `position`.
    pub fn step(
        &self,
        slot: u32,
        position: usize,
        values: &mut [Digest],
        wanted: impl Fn(usize) -> bool,
    ) {
        let (context, chains) = (xmss::context(slot), (0..values.len()).filter(|&at| wanted(at)));
        let input = |chain: usize| context.chain_input(&self.par, chain, position, &values[chain]);
        let mut states = Wiped(Vec::with_capacity(values.len()));
        states.0.extend(chains.clone().map(input));
        self.hasher.narrow.permute_each(&mut states);
        for (chain, state) in chains.zip(states.iter()) {
            values[chain].iter_mut().zip(state).for_each(|(value, &output)| *value += output);
        }
    }

    /// The ends of chains of `length` steps, from their values at `digits`.
    pub fn ends(&self, slot: u32, length: usize, digits: &[u8], values: &[F]) -> Vec<Digest> {
        let mut values = values.as_chunks().0.to_vec();
        for position in 1..=length {
            self.step(slot, position, &mut values, |chain| usize::from(digits[chain]) < position);
        }
        values
    }

    /// The end of one chain of `length` steps, from its start.
    pub fn end(&self, slot: u32, chain: usize, length: usize, start: &Digest) -> Digest {
        (1..=length).fold(*start, |value, position| {
            let input = xmss::context(slot).chain_input(&self.par, chain, position, &value);
            self.hasher.narrow.compress(&input)
        })
    }

    pub fn leaf(&self, slot: u32, ends: &[Digest]) -> Digest {
        let (ends, tweak) = (concat::<_, CHAINS>(&[ends]), xmss::context(slot).leaf_tweak);
        let mut state: [F; WIDE] = concat(&[&self.hasher.capacity]);
        for block in 0..LEAF_BLOCKS {
            state[CAPACITY..].copy_from_slice(&leaf_block(&self.par, &tweak, &ends, block));
            self.hasher.wide.permute(&mut state);
        }
        concat(&[&state[CAPACITY..CAPACITY + DIGEST_LEN]])
    }

    /// The tree over `nodes`, which start at index `first` of the lowest of `levels`.
    pub fn tree(
        &self,
        fillers: &Seed,
        levels: RangeInclusive<usize>,
        first: u32,
        nodes: Vec<Digest>,
    ) -> Tree<Hasher> {
        let (lowest, top) = levels.into_inner();
        let filler = |(level, index): (usize, u32)| {
            let place = [level as u32, index].map(u32::to_le_bytes);
            Stream::new(fillers, "filler", place.as_flattened()).array()
        };
        let places = filler_places(lowest, top, first, first + (nodes.len() - 1) as u32);
        let fillers: Vec<Digest> = places.into_iter().map(filler).collect();
        Tree::build(self.hasher, &self.par, (lowest, first), top, nodes, &fillers)
    }

    pub const fn key(&self, root: Digest) -> Key {
        Key { root, par: self.par }
    }
}
