//! All the one-time keys under one key parameter: their leaves and their signatures.

use hq_scheme::Message;
use hq_suites::wots::{Digits, Signature, codeword};
use hq_suites::{Array, Lanes, OneTimeUse, SigningHash, Value};
use rayon::prelude::*;

use super::lean::LeanPrf;
use super::prf::{Keyed, Prf};
use crate::seed::Seed;

/// A hash, with the code that makes one seed give unrelated keys in different suites.
pub struct SuiteHash<H: 'static> {
    pub hash: &'static H,
    pub code: u8,
}

pub struct OneTimeKeys<H: SigningHash, P = Keyed<H>> {
    pub hash: &'static H,
    pub par: H::Par,
    pub prf: P,
}

impl<H: SigningHash> OneTimeKeys<H> {
    pub fn new(suite: &SuiteHash<H>, seed: &Seed) -> Self {
        let seed = seed.child("suite", &[suite.code]);
        let par = H::Par::from_uniform(&seed.derive("parameter", &[]));
        Self { hash: suite.hash, par, prf: Keyed::new(&seed) }
    }

    /// The same inputs always give the same signature.
    pub fn sign(&self, context: &H::Context, payload: &H::Payload) -> Signature<H> {
        self.sign_with(*context, payload, self.hash.rhos(&self.prf.0, context, payload))
    }

    /// Signs with the XMSS one-time key for `slot`.
    pub fn sign_slot(&self, slot: u32, message: &Message) -> Signature<H> {
        self.sign(&H::context(OneTimeUse::Slot(slot)), &H::message_payload(message))
    }
}

impl<H: SigningHash> OneTimeKeys<H, LeanPrf> {
    /// Signs with the XMSS one-time key for `slot`.
    pub fn sign_slot(&self, slot: u32, message: &Message) -> Signature<H> {
        self.sign_with(slot, &H::message_payload(message), |first| {
            Lanes::pack(|lane| self.prf.rho(slot, message, first + lane as u32))
        })
    }
}

impl<H: SigningHash, P: Prf<H>> OneTimeKeys<H, P> {
    /// The leaves of `count` one-time keys, one key in each lane, on all cores.
    pub fn leaves(
        &self,
        count: usize,
        name: impl Fn(usize) -> P::KeyName + Sync,
    ) -> Vec<H::Digest> {
        let mut leaves = vec![H::Digest::default(); count];
        leaves.par_chunks_mut(H::LANES).enumerate().for_each(|(vector, leaves)| {
            let packed = self.leaf_lanes(|lane| name((vector * H::LANES + lane).min(count - 1)));
            for (lane, leaf) in leaves.iter_mut().enumerate() {
                *leaf = packed.lane(lane);
            }
        });
        leaves
    }

    /// Position `digits[i]` of each chain `i`, one chain in each lane.
    fn reveal(&self, name: P::KeyName, digits: &Digits<H>) -> H::PerChain<H::Digest> {
        let mut values = <H::PerChain<H::Digest>>::from_fn(|_| H::Digest::default());
        let groups = values.as_mut().chunks_mut(H::LANES).zip(digits.as_ref().chunks(H::LANES));
        let context = P::context(name);
        for (first, (values, digits)) in (0..).step_by(H::LANES).zip(groups) {
            let chain = |lane: usize| (first + lane).min(H::CHAINS - 1);
            let lanes = H::chain_lanes(&self.par, |lane| (context, chain(lane)));
            let mut value = self.prf.chain_starts(self.hash, &lanes, |at| (name, chain(at)), 0);
            for position in 0..=digits.iter().copied().max().unwrap_or(0) {
                if position > 0 {
                    value = self.hash.chain_steps(&lanes, 0, position.into(), &value);
                }
                for lane in (0..digits.len()).filter(|&lane| digits[lane] == position) {
                    values[lane] = value.lane(lane);
                }
            }
        }
        values
    }

    fn sign_with(
        &self,
        name: P::KeyName,
        payload: &H::Payload,
        rhos: impl Fn(u32) -> H::RhoLanes,
    ) -> Signature<H> {
        let context = P::context(name);
        let hashes_of = self.hash.message_hash_of_rho(&self.par, &context, payload);
        let attempt = |first| {
            let rhos = rhos(first);
            let hashes = hashes_of(&rhos);
            (0..H::LANES).find_map(|lane| {
                let hash = Some(hashes.lane(lane)).filter(H::may_be_codeword)?;
                Some((rhos.lane(lane), codeword::<H>(&hash)?))
            })
        };
        let (rho, digits) = (0..H::ATTEMPTS)
            .step_by(H::LANES)
            .find_map(attempt)
            .expect("all attempts fail with a probability below 2^-100");
        Signature { rho, values: self.reveal(name, &digits) }
    }

    fn leaf_lanes(&self, name: impl Fn(usize) -> P::KeyName) -> H::DigestLanes {
        let lanes = H::chain_lanes(&self.par, |lane| (P::context(name(lane)), 0));
        let end = |chain| {
            let start = self.prf.chain_starts(self.hash, &lanes, |lane| (name(lane), 0), chain);
            (1..=H::CHAIN_END).fold(start, |value, position| {
                self.hash.chain_steps(&lanes, chain, position, &value)
            })
        };
        self.hash.leaves(&lanes, &(0..H::CHAINS).map(end).collect::<Vec<_>>())
    }
}
