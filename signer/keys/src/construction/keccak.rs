//! The one-time keys of a leanXMSS key, on both layers: their leaves and their signatures.

use std::ops::RangeInclusive;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use hq_suites::keccak::address::{Domain, PREFIX_LANES, address};
use hq_suites::keccak::sponge::{self, Hash, Vector, WIDTH, bytes, hash_vectors, lanes};
use hq_suites::keccak::{CHAIN_END, CHAINS, Context, DIGIT_BITS, Keccak, Layer, Payload, Word};
use hq_suites::wots::{Digits, Signature, codeword};
use hq_suites::{Array, MessageInput, OneTimeHash};
use rayon::prelude::*;
use zeroize::Zeroizing;

use crate::seed::Seed;

const NAME: u64 = u64::from_le_bytes(*b"leanXMSS");
/// About one attempt in 2^20 gives a codeword.
const ATTEMPTS: u64 = 1 << 32;
/// A core looks for another's find after this many, a fraction of a millisecond's work.
const ATTEMPTS_PER_TASK: u64 = 1 << 10;

#[derive(Clone)]
pub struct KeccakSecret {
    pub par: Word,
    secret: Zeroizing<Hash>,
}

/// A `rho` with which a payload hashes to a codeword, and that codeword.
#[derive(Clone, Copy)]
pub struct Codeword {
    pub rho: Word,
    pub digits: Digits<Keccak>,
}

impl KeccakSecret {
    pub fn new(seed: &Seed) -> Self {
        let named = Zeroizing::new(<[u64; 5]>::join(&[&[NAME], &lanes::<4>(seed.as_bytes())]));
        let secret = Zeroizing::new(sponge::hash(&*named));
        Self { par: parameter(&secret), secret }
    }

    /// Whether the secret still gives the parameter, which it would not after a fault in either.
    pub fn is_intact(&self) -> bool {
        parameter(&self.secret) == self.par
    }

    /// The leaves of some one-time keys, one key in each lane, on all cores.
    pub fn leaves(&self, layer: Layer, keys: RangeInclusive<u32>) -> Vec<Word> {
        let (first, last) = keys.into_inner();
        let mut leaves = vec![Word::default(); (last - first) as usize + 1];
        leaves.par_chunks_mut(WIDTH).enumerate().for_each(|(vector, leaves)| {
            let index = |at| first.saturating_add((vector * WIDTH + at) as u32);
            let [low, high] = self.leaf_vectors(layer, std::array::from_fn(index));
            for (at, leaf) in leaves.iter_mut().enumerate() {
                *leaf = bytes(&[low[at], high[at]]);
            }
        });
        leaves
    }

    /// The first codeword from the secret base of `rho` on, whatever the number of cores.
    /// Only a fault gives `None`: all attempts fail with a probability below 2^-100.
    pub fn search(&self, context: Context, payload: Payload) -> Option<Codeword> {
        let base = self.derive(context.address(Domain::Randomizer), &payload.lanes());
        let base = u128::from_le_bytes(bytes(&*base));
        let blank = MessageInput { par: self.par, context, payload, rho: Word::default() };
        let blank = Keccak::digest_input(&blank);
        // Tasks are taken in order and always finished, so no attempt before a find is left out.
        let (next, found) = (AtomicU64::new(0), AtomicU64::new(ATTEMPTS));
        (0..rayon::current_num_threads()).into_par_iter().for_each(|_| {
            let mut vectors = Vec::from_iter(blank.iter().map(|&lane| [lane; WIDTH]));
            let tasks = std::iter::repeat_with(|| next.fetch_add(ATTEMPTS_PER_TASK, Relaxed));
            for first in tasks.take_while(|&first| first < found.load(Relaxed)) {
                if let Some(offset) = try_rhos(&mut vectors, base.wrapping_add(first.into())) {
                    found.fetch_min(first + offset, Relaxed);
                }
            }
        });
        let rho = base.wrapping_add(found.into_inner().into()).to_le_bytes();
        self.codeword(context, payload, rho)
    }

    /// `None` unless `rho` gives one.
    pub fn codeword(&self, context: Context, payload: Payload, rho: Word) -> Option<Codeword> {
        let input = MessageInput { par: self.par, context, payload, rho };
        let digits = codeword::<Keccak>(&Keccak.message_hashes([input].into_iter())[0])?;
        Some(Codeword { rho, digits })
    }

    /// Each chain of a one-time key, at its digit.
    pub fn reveal(&self, context: Context, codeword: &Codeword) -> Signature<Keccak> {
        let (&Codeword { rho, digits }, Context { layer, index }) = (codeword, context);
        // One hash at a time, so that no unrevealed value reaches the heap.
        let values = std::array::from_fn(|chain| {
            let starts = self.derive(address(Domain::ChainStarts, 0, layer, chain / 2, index), &[]);
            (1..=digits[chain].into()).fold(bytes(&starts[chain % 2 * 2..]), |value, position| {
                let input = Keccak::chain_input(&self.par, &context, chain, position, &value);
                bytes(&sponge::hash(&input))
            })
        });
        Signature { rho, values }
    }

    /// The hash of the secret and `more`.
    fn derive(&self, address: u64, more: &[u64]) -> Zeroizing<Hash> {
        let input = [&Keccak::prefix(&self.par, address), &self.secret[..], more].concat();
        Zeroizing::new(sponge::hash(&Zeroizing::new(input)))
    }

    fn leaf_vectors(&self, layer: Layer, indices: [u32; WIDTH]) -> [Vector; 2] {
        let splat = |lane: u64| [lane; WIDTH];
        let (par, secret) = (lanes::<2>(&self.par).map(splat), self.secret.map(splat));
        let prefix = |domain, step, field| {
            [par[0], par[1], indices.map(|at| address(domain, step, layer, field, at)), splat(0)]
        };
        let steps: [_; CHAIN_END] = std::array::from_fn(|step| prefix(Domain::ChainStep, step, 0));
        let mut leaf = <[Vector; PREFIX_LANES + 2 * CHAINS]>::join(&[&prefix(Domain::Leaf, 0, 0)]);
        for (pair, ends) in leaf[PREFIX_LANES..].chunks_mut(4).enumerate() {
            let starts =
                hash_vectors([prefix(Domain::ChainStarts, 0, pair), secret].as_flattened());
            for (chain, (start, end)) in (2 * pair..).zip(starts.chunks(2).zip(ends.chunks_mut(2)))
            {
                let mut value = [start[0], start[1], splat(chain as u64), splat(0)];
                for step in steps {
                    [value[0], value[1], _, _] = hash_vectors([step, value].as_flattened());
                }
                end.copy_from_slice(&value[..2]);
            }
        }
        let [low, high, ..] = hash_vectors(&leaf);
        [low, high]
    }
}

fn parameter(secret: &Hash) -> Word {
    let address = address(Domain::Parameter, 0, Layer::Bottom, 0, 0);
    let input = <[u64; 8]>::join(&[&Keccak::prefix(&Word::default(), address), secret]);
    bytes(&sponge::hash(&*Zeroizing::new(input)))
}

/// How far past `first` the first `rho` of one task is that gives a codeword. `input` is a
/// digest's, whose last two lanes take `rho`.
fn try_rhos(input: &mut [Vector], first: u128) -> Option<u64> {
    let rho_at = input.len() - 2;
    (0..ATTEMPTS_PER_TASK).step_by(WIDTH).find_map(|offset| {
        let rhos: [_; WIDTH] =
            std::array::from_fn(|at| first.wrapping_add(u128::from(offset + at as u64)));
        input[rho_at] = rhos.map(|rho| rho as u64);
        input[rho_at + 1] = rhos.map(|rho| (rho >> 64) as u64);
        let [low, high, ..] = hash_vectors(input);
        // The spare digits rule out all but one attempt in 4,096, and are quick to test.
        let is_codeword = |&at: &usize| {
            high[at] >> (DIGIT_BITS * CHAINS - 64) == 0
                && codeword::<Keccak>(&bytes(&[low[at], high[at]])).is_some()
        };
        (0..WIDTH).find(is_codeword).map(|at| offset + at as u64)
    })
}
