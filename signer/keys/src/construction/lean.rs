//! The secret of a key that the lean chain's tools made, and its SHAKE128 pseudorandom function.

use super::field::{
    DIGEST_BYTES, DIGEST_LEN, Digest, ELEMENT_BYTES, F, PAR_LEN, Par, RHO_LEN, Rho, bytes,
};
use hq_scheme::Message;
use p3_field::integers::QuotientMap;
use zeroize::Zeroizing;

use super::prf::reduce;
use crate::seed::shake;

const DOMAIN: [u8; 16] = 0xaeae22ff_0001faff_21af1200_0111ff00_u128.to_be_bytes();

pub struct LeanSecret {
    prf_key: Zeroizing<[u8; 32]>,
    pub par: Par,
    /// Drawn at random with the key, so they must be kept with it.
    pub top_fillers: Vec<Digest>,
}

impl LeanSecret {
    /// Reads the PRF key, the parameter and exactly `fillers` digests.
    pub fn decode(encoded: &[u8], fillers: usize) -> Option<Self> {
        let (prf_key, rest) = encoded.split_first_chunk()?;
        let (par, rest) = rest.split_at_checked(ELEMENT_BYTES * PAR_LEN)?;
        let digests = rest.chunks(DIGEST_BYTES).map(|one| bytes::decode(one, "a filler").ok());
        Some(Self {
            prf_key: Zeroizing::new(*prf_key),
            par: bytes::decode(par, "the parameter").ok()?,
            top_fillers: digests.collect::<Option<Vec<_>>>().filter(|all| all.len() == fillers)?,
        })
    }

    /// The start of the chain whose position 0 has the tweak integer `base`.
    pub fn chain_start(&self, base: u64) -> Digest {
        let (slot, chain) =
            (((base >> 24) as u32).to_be_bytes(), (base >> 16 & 0xff).to_be_bytes());
        let output = shake::<{ 16 * DIGEST_LEN }>(&[&DOMAIN, &[0], &*self.prf_key, &slot, &chain]);
        reduce(&*output).map(F::from_int)
    }

    pub fn rho(&self, slot: u32, message: &Message, attempt: u32) -> Rho {
        let (slot, attempt) = (slot.to_be_bytes(), u64::from(attempt).to_be_bytes());
        let input: [&[u8]; 6] =
            [&DOMAIN, &[1], &*self.prf_key, &slot, message.as_bytes(), &attempt];
        reduce(&*shake::<{ 16 * RHO_LEN }>(&input)).map(F::from_int)
    }
}
