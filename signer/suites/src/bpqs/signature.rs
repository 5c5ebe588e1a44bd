//! The bytes of a BPQS signature. The header fixes every address, so each has one encoding.

use derive_where::derive_where;

use super::Step;
use super::slh_dsa::{self, SlhDsa};
use crate::address::{Address, MAX_BLOCKS, SIDES};
use crate::error::Unprovable;
use crate::{Key, ParseError, TweakableHash, Value, wots, xmss};

const WHAT: &str = "the BPQS signature";

/// Byte 0. An XMSS signature starts with 36 or 40.
const WHOLE: u8 = 1;
const SHORTENED: u8 = 2;

/// Byte 1.
const JOIN: u8 = 0;
const LAST: u8 = 1;
const XMSS: u8 = 2;
const SLH_DSA: u8 = 3;

#[derive_where(Clone, Debug, PartialEq, Eq)]
pub struct Signature<H: TweakableHash> {
    /// The stateless signature below the steps. With it, no step signs the message.
    pub slh_dsa: Option<SlhDsa>,
    /// From the bottom up.
    pub steps: Vec<Step<H>>,
    /// The node that the steps end at, if it is a checkpoint's and not the key.
    pub stop: Option<Address>,
}

/// The steps of a whole signature whose path is all WOTS and XMSS, from the bottom up.
pub fn steps<H: TweakableHash>(encoded: &[u8]) -> Result<Vec<Step<H>>, Unprovable> {
    match Signature::decode(encoded)? {
        Signature { slh_dsa: Some(_), .. } => Err(Unprovable::SlhDsa),
        Signature { stop: Some(_), .. } => Err(Unprovable::Shortened),
        Signature { steps, .. } => Ok(steps),
    }
}

impl<H: TweakableHash> Signature<H> {
    pub const fn whole(steps: Vec<Step<H>>) -> Self {
        Self { slh_dsa: None, steps, stop: None }
    }

    /// Takes time and memory in proportion to `encoded`, whatever its header claims.
    pub fn decode(encoded: &[u8]) -> Result<Self, ParseError> {
        let mut reader = Reader(encoded);
        let [format, start, side] = *reader.take()?;
        if format != WHOLE && format != SHORTENED {
            return Err(malformed("starts with an unknown format byte"));
        }
        let at = reader.address(side)?;
        let stop = (format == SHORTENED).then(|| reader.address(side)).transpose()?;
        let mut signature = Self { slh_dsa: None, steps: Vec::new(), stop };
        let steps = &mut signature.steps;
        match start {
            JOIN => steps.push(Step::Join { at, wots: reader.wots()?, next: reader.digest()? }),
            LAST => steps.push(Step::Last { at, wots: reader.wots()? }),
            XMSS => {
                let key = Key::decode(reader.bytes(Key::<H>::BYTES)?)?;
                let inner = xmss::Signature::decode(reader.bytes(xmss::Signature::<H>::BYTES)?)?;
                steps.push(Step::Xmss { at, key, signature: Box::new(inner) });
            }
            SLH_DSA => {
                let key = *reader.take()?;
                let inner = Box::new(*reader.take::<{ slh_dsa::SIGNATURE_BYTES }>()?);
                signature.slh_dsa = Some(SlhDsa { at, key, signature: inner });
            }
            _ => return Err(malformed("names an unknown scheme")),
        }
        reader.climb(at, stop.unwrap_or(Address { side, block: 0, position: 0 }), steps)?;
        if side != 0 && stop.is_none() {
            steps.push(Step::Pair { side, other: reader.digest()? });
        }
        if reader.0.is_empty() { Ok(signature) } else { Err(malformed("has bytes past its end")) }
    }

    /// The inverse of [`Self::decode`]. Steps outside the grammar give bytes that mean other steps.
    pub fn encode(&self) -> Vec<u8> {
        let (start, at) = match (&self.slh_dsa, self.steps.first()) {
            (Some(stateless), _) => (SLH_DSA, stateless.at),
            (None, Some(Step::Join { at, .. })) => (JOIN, *at),
            (None, Some(Step::Last { at, .. })) => (LAST, *at),
            (None, Some(Step::Xmss { at, .. })) => (XMSS, *at),
            (None, _) => return Vec::new(),
        };
        let mut out = vec![if self.stop.is_some() { SHORTENED } else { WHOLE }, start, at.side];
        for address in [at].iter().chain(&self.stop) {
            out.push(address.position);
            out.extend(address.block.to_le_bytes());
        }
        if let Some(stateless) = &self.slh_dsa {
            out.extend(stateless.key.iter().chain(&*stateless.signature));
        }
        self.steps.iter().for_each(|step| encode_step(step, &mut out));
        out
    }
}

fn encode_step<H: TweakableHash>(step: &Step<H>, out: &mut Vec<u8>) {
    let encode_wots = |wots: &wots::Signature<H>, out: &mut Vec<u8>| {
        wots.rho.encode(out);
        H::Digest::encode_each(wots.values.as_ref(), out);
    };
    match step {
        Step::Join { wots, next, .. } => {
            encode_wots(wots, out);
            next.encode(out);
        }
        Step::Last { wots, .. } => encode_wots(wots, out),
        Step::Xmss { key, signature, .. } => {
            out.extend([key.encode(), signature.encode()].concat())
        }
        Step::Climb { leaf: digest, .. } | Step::Pair { other: digest, .. } => {
            digest.encode(out);
        }
        Step::Certify { at, wots } => {
            out.push(at.position);
            encode_wots(wots, out);
        }
    }
}

const fn malformed(fault: &'static str) -> ParseError {
    ParseError::Malformed { what: WHAT, fault }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take<const N: usize>(&mut self) -> Result<&'a [u8; N], ParseError> {
        let (taken, rest) = self.0.split_first_chunk().ok_or(malformed("ends too soon"))?;
        self.0 = rest;
        Ok(taken)
    }

    fn bytes(&mut self, count: usize) -> Result<&'a [u8], ParseError> {
        self.0.split_off(..count).ok_or(malformed("ends too soon"))
    }

    fn address(&mut self, side: u8) -> Result<Address, ParseError> {
        let ([position], block) = (*self.take()?, u32::from_le_bytes(*self.take()?));
        if side >= SIDES || block >= MAX_BLOCKS {
            return Err(malformed("names a side or block that no key has"));
        }
        Ok(Address { side, block, position })
    }

    fn digest<D: Value>(&mut self) -> Result<D, ParseError> {
        D::decode(self.bytes(D::BYTES)?, WHAT)
    }

    fn wots<H: TweakableHash>(&mut self) -> Result<Box<wots::Signature<H>>, ParseError> {
        let rho = H::Rho::decode(self.bytes(H::Rho::BYTES)?, WHAT)?;
        let values = self.bytes(wots::Signature::<H>::VALUES_BYTES)?;
        wots::Signature::decode(rho, values, WHAT).map(Box::new)
    }

    /// Reads the steps from the node `at` up to the node `top`.
    fn climb<H: TweakableHash>(
        &mut self,
        mut at: Address,
        top: Address,
        steps: &mut Vec<Step<H>>,
    ) -> Result<(), ParseError> {
        while at != top {
            if (at.block, at.position) < (top.block, top.position) {
                return Err(malformed("does not pass through its checkpoint"));
            }
            if at.position > 0 {
                at.position -= 1;
                steps.push(Step::Climb { at, leaf: self.digest()? });
            } else {
                let [position] = *self.take()?;
                at = Address { block: at.block - 1, position, ..at };
                steps.push(Step::Certify { at, wots: self.wots()? });
            }
        }
        Ok(())
    }
}
