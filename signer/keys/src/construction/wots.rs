//! All the one-time keys under one key parameter: their leaves and their signatures.

use super::field::encoding::{self, CHAIN_END, CHAINS, Digits, has_target_sum};
use super::field::tweak::{CHAIN_STRIDE, POSITION_STRIDE};
use super::field::wots::{CAPACITY, Context, LEAF_BLOCKS, Signature, leaf_block};
use super::field::{
    DIGEST_LEN, Digest, F, Hasher, MESSAGE_LEN, PAR_LEN, Packed, Par, RHO_LEN, Rho, WIDE, bytes,
    concat, layout, xmss,
};
use hq_scheme::{Message, Suite};
use p3_field::integers::QuotientMap;
use rayon::prelude::*;

use super::lanes::{self, Chains, WIDTH};
use super::prf::{self, Keyed, Prf};
use crate::seed::Seed;

const ATTEMPTS: u32 = 100_000;

type PackedDigest = [Packed; DIGEST_LEN];

pub struct OneTimeKeys {
    pub hasher: &'static Hasher,
    pub par: Par,
    pub prf: Prf,
}

impl OneTimeKeys {
    pub fn new(suite: Suite, seed: &Seed) -> Self {
        let seed = seed.child("suite", &[suite.code()]);
        let par = prf::reduce(&*seed.derive::<{ 16 * PAR_LEN }>("parameter", &[]));
        Self {
            hasher: Hasher::of(suite),
            par: par.map(F::from_int),
            prf: Prf::Keyed(Keyed::new(&seed)),
        }
    }

    /// The leaves of `count` one-time keys, one key in each lane, on all cores.
    pub fn leaves(&self, count: usize, context: impl Fn(usize) -> Context + Sync) -> Vec<Digest> {
        let mut leaves = vec![Digest::default(); count];
        leaves.par_chunks_mut(WIDTH).enumerate().for_each(|(vector, leaves)| {
            let contexts = std::array::from_fn(|at| context((vector * WIDTH + at).min(count - 1)));
            let packed = self.packed_leaves(&contexts);
            for (lane, leaf) in leaves.iter_mut().enumerate() {
                *leaf = lanes::unpack(&packed, lane);
            }
        });
        leaves
    }

    /// The same inputs always give the same signature.
    pub fn sign(&self, context: &Context, message: &[F; MESSAGE_LEN]) -> Signature {
        let Prf::Keyed(prf) = &self.prf else { unreachable!("an imported key signs by slot") };
        self.sign_with(context, message, prf.rhos(self.hasher, context, message))
    }

    /// Signs with the XMSS one-time key for `slot`.
    pub fn sign_slot(&self, slot: u32, message: &Message) -> Signature {
        let (context, limbs) = (xmss::context(slot), bytes::limbs_of_bytes(message.as_bytes()));
        match &self.prf {
            Prf::Keyed(_) => self.sign(&context, &limbs),
            Prf::Lean(prf) => self.sign_with(&context, &limbs, |first| {
                lanes::pack(|lane| prf.rho(slot, message, first + lane as u32))
            }),
        }
    }

    /// Position `digits[i]` of each chain `i`, one chain in each lane.
    pub fn reveal(&self, context: &Context, digits: &Digits) -> [Digest; CHAINS] {
        let mut values = [Digest::default(); CHAINS];
        let groups = values.chunks_mut(WIDTH).zip(digits.chunks(WIDTH));
        for (first, (values, digits)) in (0..).step_by(WIDTH).zip(groups) {
            let chain = |lane: usize| (first + lane).min(CHAINS - 1) as u64;
            let chains = Chains::new(|at| context.chain_base + chain(at) * u64::from(CHAIN_STRIDE));
            let mut value = self.prf.chain_starts(self.hasher, &chains, 0);
            for position in 0..=digits.iter().copied().max().unwrap_or(0) {
                if position > 0 {
                    value = self.step(&value, &chains, u32::from(position) * POSITION_STRIDE);
                }
                for lane in (0..digits.len()).filter(|&lane| digits[lane] == position) {
                    values[lane] = lanes::unpack(&value, lane);
                }
            }
        }
        values
    }

    fn sign_with(
        &self,
        context: &Context,
        message: &[F; MESSAGE_LEN],
        rhos: impl Fn(u32) -> [Packed; RHO_LEN],
    ) -> Signature {
        let fixed = lanes::splat(&context.message_input(&self.par, message, &Rho::default()));
        let attempt = |first| {
            let (mut input, rho) = (fixed, rhos(first));
            input[layout::RHO_AT..layout::RHO_AT + RHO_LEN].copy_from_slice(&rho);
            let hashes = self.hasher.wide.compress_packed(&input);
            (0..WIDTH).find_map(|lane| {
                let hash = Some(lanes::unpack(&hashes, lane)).filter(has_target_sum)?;
                Some((lanes::unpack(&rho, lane), encoding::codeword(&hash)?))
            })
        };
        let (rho, digits) = (0..ATTEMPTS)
            .step_by(WIDTH)
            .find_map(attempt)
            .expect("all attempts fail with a probability below 2^-100");
        Signature { rho, values: self.reveal(context, &digits) }
    }

    fn packed_leaves(&self, contexts: &[Context; WIDTH]) -> PackedDigest {
        let chains = Chains::new(|lane| contexts[lane].chain_base);
        let ends = std::array::from_fn(|chain| {
            let offset = chain as u32 * CHAIN_STRIDE;
            let start = self.prf.chain_starts(self.hasher, &chains, offset);
            (1..=CHAIN_END as u32).fold(start, |value, position| {
                self.step(&value, &chains, offset + position * POSITION_STRIDE)
            })
        });
        let (par, tweak) = (lanes::splat(&self.par), lanes::pack(|at| contexts[at].leaf_tweak));
        let mut state: [Packed; WIDE] = concat(&[&lanes::splat(&self.hasher.capacity)]);
        for block in 0..LEAF_BLOCKS {
            state[CAPACITY..].copy_from_slice(&leaf_block(&par, &tweak, &ends, block));
            self.hasher.wide.permute_packed(&mut state);
        }
        concat(&[&state[CAPACITY..CAPACITY + DIGEST_LEN]])
    }

    #[inline(always)]
    fn step(&self, value: &PackedDigest, chains: &Chains, offset: u32) -> PackedDigest {
        let input = layout::chain(&lanes::splat(&self.par), &chains.tweak(offset), value);
        self.hasher.narrow.compress_packed(&input)
    }
}
