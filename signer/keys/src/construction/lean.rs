//! The secret of a key that the lean chain's tools made, and its SHAKE128 pseudorandom function.

use hq_scheme::Message;
use hq_suites::{Lanes, OneTimeUse, SigningHash, Value};
use zeroize::Zeroizing;

use super::prf::Prf;
use crate::seed::shake;

const DOMAIN: [u8; 16] = 0xaeae22ff_0001faff_21af1200_0111ff00_u128.to_be_bytes();

pub struct LeanSecret<H: SigningHash> {
    pub prf: LeanPrf,
    pub par: H::Par,
    /// Drawn at random with the key, so they must be kept with it.
    pub top_fillers: Vec<H::Digest>,
}

/// It knows one-time keys by slot, so it serves XMSS alone.
pub struct LeanPrf(Zeroizing<[u8; 32]>);

impl<H: SigningHash> LeanSecret<H> {
    /// Reads the PRF key, the parameter and exactly `fillers` digests.
    pub fn decode(encoded: &[u8], fillers: usize) -> Option<Self> {
        let (prf_key, rest) = encoded.split_first_chunk()?;
        let (par, rest) = rest.split_at_checked(H::Par::BYTES)?;
        let mut top_fillers = vec![H::Digest::default(); fillers];
        H::Digest::decode_each(&mut top_fillers, rest, "a filler").ok()?;
        let par = H::Par::decode(par, "the parameter").ok()?;
        Some(Self { prf: LeanPrf(Zeroizing::new(*prf_key)), par, top_fillers })
    }
}

impl LeanPrf {
    pub fn rho<Rho: Value>(&self, slot: u32, message: &Message, attempt: u32) -> Rho {
        let (slot, attempt) = (slot.to_be_bytes(), u64::from(attempt).to_be_bytes());
        Rho::from_uniform(&shake(&[&DOMAIN, &[1], &*self.0, &slot, message.as_bytes(), &attempt]))
    }
}

impl<H: SigningHash> Prf<H> for LeanPrf {
    type KeyName = u32;

    fn context(slot: u32) -> H::Context {
        H::context(OneTimeUse::Slot(slot))
    }

    fn chain_starts(
        &self,
        _: &H,
        _: &H::ChainLanes,
        of_lane: impl Fn(usize) -> (u32, usize),
        chain: usize,
    ) -> H::DigestLanes {
        Lanes::pack(|lane| {
            let (slot, first) = of_lane(lane);
            let (slot, chain) = (slot.to_be_bytes(), ((first + chain) as u64).to_be_bytes());
            H::Digest::from_uniform(&shake(&[&DOMAIN, &[0], &*self.0, &slot, &chain]))
        })
    }
}
