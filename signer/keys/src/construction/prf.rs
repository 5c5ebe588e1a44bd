//! The pseudorandom functions behind chain starts, signing randomness and filler nodes.

use super::field::wots::Context;
use super::field::{
    DIGEST_LEN, Digest, F, Hasher, MESSAGE_LEN, NARROW, P, Packed, RHO_LEN, Tweak, Word, concat,
};
use p3_field::integers::QuotientMap;
use p3_field::{PackedValue, PrimeCharacteristicRing};
use zeroize::Zeroizing;

use super::lanes::{self, Chains};
use super::lean::LeanSecret;
use crate::seed::Seed;

/// Where a key's secret values come from.
pub enum Prf {
    Keyed(Keyed),
    /// An imported key, which is always XMSS.
    Lean(LeanSecret),
}

impl Prf {
    /// The start of the chain `offset` past each lane's base.
    pub fn chain_starts(
        &self,
        hasher: &Hasher,
        chains: &Chains,
        offset: u32,
    ) -> [Packed; DIGEST_LEN] {
        match self {
            Self::Keyed(prf) => prf.chain_starts(hasher, chains, offset),
            Self::Lean(prf) => {
                lanes::pack(|at| prf.chain_start(chains.bases[at] + u64::from(offset)))
            }
        }
    }
}

/// The last input of each call. Every public compression of width 16 has zero there.
#[derive(Clone, Copy)]
enum Purpose {
    ChainStart = 1,
    Filler = 2,
    RhoKey = 3,
    Rho = 4,
}

/// The suite's compression function under a secret digest, which runs in vector lanes.
pub struct Keyed(Zeroizing<[Word; DIGEST_LEN]>);

impl Keyed {
    pub fn new(seed: &Seed) -> Self {
        Self(Zeroizing::new(reduce(&*seed.derive::<{ 16 * DIGEST_LEN }>("prf key", &[]))))
    }

    /// A chain's tweak at position 0 names its one-time key, so no two chains share an input.
    fn chain_starts(&self, hasher: &Hasher, chains: &Chains, offset: u32) -> [Packed; DIGEST_LEN] {
        let input = input(&lanes::splat(&self.key()), &chains.tweak(offset), Purpose::ChainStart);
        hasher.narrow.compress_packed(&input)
    }

    /// What stands for the tree node with `tweak` when no slot below it is in the key's range.
    pub fn fillers(&self, hasher: &Hasher, tweaks: &[Tweak]) -> Vec<Digest> {
        let key = lanes::splat(&self.key());
        let vector = |tweaks: &[Tweak]| {
            let packed = lanes::pack(|lane| tweaks[lane.min(tweaks.len() - 1)]);
            let fillers = hasher.narrow.compress_packed(&input(&key, &packed, Purpose::Filler));
            (0..tweaks.len()).map(move |lane| lanes::unpack(&fillers, lane))
        };
        tweaks.chunks(lanes::WIDTH).flat_map(vector).collect()
    }

    /// From the number of an attempt to its `rho` and those of the next attempts, one in each lane.
    pub fn rhos<'h>(
        &self,
        hasher: &'h Hasher,
        context: &Context,
        message: &[F; MESSAGE_LEN],
    ) -> impl Fn(u32) -> [Packed; RHO_LEN] + 'h {
        let tail = [context.message_suffix, F::from_u8(Purpose::RhoKey as u8)];
        let bound = concat(&[&self.key(), message, &context.message_tweak, &tail]);
        let key = lanes::splat(&hasher.wide.compress::<DIGEST_LEN>(&bound));
        move |first| {
            let attempts = Packed::from_fn(|lane| F::from_u32(first + lane as u32));
            hasher.narrow.compress_packed(&input(&key, &[attempts, Packed::ZERO], Purpose::Rho))
        }
    }

    fn key(&self) -> Digest {
        self.0.map(F::from_int)
    }
}

fn input(key: &[Packed; DIGEST_LEN], label: &[Packed], purpose: Purpose) -> [Packed; NARROW] {
    let mut input: [Packed; NARROW] = concat(&[key, label]);
    input[NARROW - 1] = Packed::from_u8(purpose as u8);
    input
}

/// Each 16 bytes as a big-endian integer mod p, which is within 2^-96 of uniform.
pub fn reduce<const N: usize>(bytes: &[u8]) -> [Word; N] {
    std::array::from_fn(|i| (u128::from_be_bytes(bytes.as_chunks().0[i]) % u128::from(P)) as Word)
}
