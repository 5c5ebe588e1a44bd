//! The one-time signature that XMSS and BPQS share: from a signature to its leaf.

use p3_field::PrimeCharacteristicRing;

use super::encoding::{self, CHAIN_END, CHAINS, Digits, HASH_LEN, STEPS};
use super::{
    DIGEST_LEN, Digest, F, Hasher, MESSAGE_LEN, NARROW, PAR_LEN, Par, Rho, TWEAK_LEN, Tweak, WIDE,
    concat, layout, tweak,
};

pub const CAPACITY: usize = layout::CAPACITY;
pub const RATE: usize = WIDE - CAPACITY;
pub const LEAF_BLOCKS: usize = (HEADER + CHAINS * DIGEST_LEN).div_ceil(RATE);
const HEADER: usize = PAR_LEN + TWEAK_LEN;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub rho: Rho,
    pub values: [Digest; CHAINS],
}

/// The tweaks that set one one-time key, and one use of it, apart from all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Context {
    pub message_tweak: Tweak,
    /// The last input of the message hash, which XMSS leaves zero.
    pub message_suffix: F,
    /// The tweak integer of position 0 on chain 0.
    pub chain_base: u64,
    pub leaf_tweak: Tweak,
}

impl Context {
    pub fn message_input(&self, par: &Par, message: &[F; MESSAGE_LEN], rho: &Rho) -> [F; WIDE] {
        layout::message(par, &self.message_tweak, message, rho, self.message_suffix)
    }

    /// What is compressed to get `position` on `chain` from the value before it.
    pub fn chain_input(
        &self,
        par: &Par,
        chain: usize,
        position: usize,
        before: &Digest,
    ) -> [F; NARROW] {
        layout::chain(par, &tweak::chain(self.chain_base, chain, position), before)
    }
}

/// Block `index` of the leaf sponge's input: the parameter, the tweak, every chain's end, zeros.
pub fn leaf_block<R: Clone + Default>(
    par: &[R; PAR_LEN],
    leaf_tweak: &[R; TWEAK_LEN],
    ends: &[[R; DIGEST_LEN]; CHAINS],
    index: usize,
) -> [R; RATE] {
    std::array::from_fn(|i| match index * RATE + i {
        at if at < PAR_LEN => par[at].clone(),
        at if at < HEADER => leaf_tweak[at - PAR_LEN].clone(),
        at => ends.as_flattened().get(at - HEADER).cloned().unwrap_or_default(),
    })
}

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub par: Par,
    pub context: Context,
    pub message: [F; MESSAGE_LEN],
    pub signature: &'a Signature,
}

/// Every value that verification passes through, which is what a proof is made from.
#[derive(Clone, Debug)]
pub struct Walk {
    pub hash: [F; HASH_LEN],
    /// `None` if the hash is no codeword; the rest of the walk then means nothing.
    pub digits: Option<Digits>,
    /// The input of each chain hash, ordered by the position it produces and then by chain.
    pub steps: Vec<[F; NARROW]>,
    pub ends: [Digest; CHAINS],
    /// The sponge's capacity after each block but the last.
    pub capacities: [[F; CAPACITY]; LEAF_BLOCKS - 1],
    pub leaf: Digest,
}

/// Walks each signature to its leaf, all of them side by side in vector lanes.
pub fn walk(hasher: &Hasher, jobs: &[Job<'_>]) -> Vec<Walk> {
    let inputs: Vec<_> = jobs
        .iter()
        .map(|job| job.context.message_input(&job.par, &job.message, &job.signature.rho))
        .collect();
    let start = |(job, hash): (&Job<'_>, [F; HASH_LEN])| Walk {
        hash,
        digits: encoding::codeword(&hash),
        steps: Vec::with_capacity(STEPS),
        ends: job.signature.values,
        capacities: [[F::ZERO; CAPACITY]; LEAF_BLOCKS - 1],
        leaf: Digest::default(),
    };
    let mut walks: Vec<_> =
        jobs.iter().zip(hasher.wide.compress_each(&inputs)).map(start).collect();
    finish_chains(hasher, jobs, &mut walks);
    hash_leaves(hasher, jobs, &mut walks);
    walks
}

fn finish_chains(hasher: &Hasher, jobs: &[Job<'_>], walks: &mut [Walk]) {
    let (mut inputs, mut owners) = (Vec::new(), Vec::new());
    for position in 1..=CHAIN_END {
        inputs.clear();
        owners.clear();
        for (index, (job, walk)) in jobs.iter().zip(walks.iter()).enumerate() {
            let digits = walk.digits.iter().flatten().enumerate();
            for (chain, _) in digits.filter(|&(_, &digit)| usize::from(digit) < position) {
                inputs.push(job.context.chain_input(&job.par, chain, position, &walk.ends[chain]));
                owners.push((index, chain));
            }
        }
        let values = hasher.narrow.compress_each(&inputs);
        for ((&(index, chain), input), value) in owners.iter().zip(&inputs).zip(values) {
            walks[index].steps.push(*input);
            walks[index].ends[chain] = value;
        }
    }
}

fn hash_leaves(hasher: &Hasher, jobs: &[Job<'_>], walks: &mut [Walk]) {
    let mut states: Vec<[F; WIDE]> = vec![concat(&[&hasher.capacity]); jobs.len()];
    for block in 0..LEAF_BLOCKS {
        for ((job, walk), state) in jobs.iter().zip(walks.iter()).zip(&mut states) {
            let rate = leaf_block(&job.par, &job.context.leaf_tweak, &walk.ends, block);
            state[CAPACITY..].copy_from_slice(&rate);
        }
        hasher.wide.permute_each(&mut states);
        for (walk, state) in walks.iter_mut().zip(&states) {
            match walk.capacities.get_mut(block) {
                Some(capacity) => capacity.copy_from_slice(&state[..CAPACITY]),
                None => walk.leaf.copy_from_slice(&state[CAPACITY..CAPACITY + DIGEST_LEN]),
            }
        }
    }
}
