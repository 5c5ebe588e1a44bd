//! The bytes of a BPQS signature. The header fixes every address, so each has one encoding.

use super::super::encoding::CHAINS;
use super::super::{DIGEST_BYTES, Digest, ELEMENT_BYTES, Key, RHO_LEN, bytes, wots, xmss};
use super::slh_dsa::{self, SlhDsa};
use super::{Address, MAX_BLOCKS, SIDES, Step};
use crate::{ParseError, Unprovable};

const WHAT: &str = "the BPQS signature";

/// Byte 0. An XMSS signature starts with 36 or 40.
const WHOLE: u8 = 1;
const SHORTENED: u8 = 2;

/// Byte 1.
const JOIN: u8 = 0;
const LAST: u8 = 1;
const XMSS: u8 = 2;
const SLH_DSA: u8 = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// The stateless signature below the steps. With it, no step signs the message.
    pub slh_dsa: Option<SlhDsa>,
    /// From the bottom up.
    pub steps: Vec<Step>,
    /// The node that the steps end at, if it is a checkpoint's and not the key.
    pub stop: Option<Address>,
}

/// The steps of a whole signature whose path is all WOTS and XMSS, from the bottom up.
pub fn steps(encoded: &[u8]) -> Result<Vec<Step>, Unprovable> {
    match Signature::decode(encoded)? {
        Signature { slh_dsa: Some(_), .. } => Err(Unprovable::SlhDsa),
        Signature { stop: Some(_), .. } => Err(Unprovable::Shortened),
        Signature { steps, .. } => Ok(steps),
    }
}

impl Signature {
    pub const fn whole(steps: Vec<Step>) -> Self {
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
                let key = Key::decode(reader.take::<{ Key::BYTES }>()?)?;
                let inner = xmss::Signature::decode(reader.take::<{ xmss::Signature::BYTES }>()?)?;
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

fn encode_step(step: &Step, out: &mut Vec<u8>) {
    let encode_wots = |wots: &wots::Signature, out: &mut Vec<u8>| {
        bytes::encode(&wots.rho, out);
        bytes::encode(wots.values.as_flattened(), out);
    };
    match step {
        Step::Join { wots, next, .. } => {
            encode_wots(wots, out);
            bytes::encode(next, out);
        }
        Step::Last { wots, .. } => encode_wots(wots, out),
        Step::Xmss { key, signature, .. } => {
            out.extend([key.encode(), signature.encode()].concat())
        }
        Step::Climb { leaf: digest, .. } | Step::Pair { other: digest, .. } => {
            bytes::encode(digest, out);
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

    fn address(&mut self, side: u8) -> Result<Address, ParseError> {
        let ([position], block) = (*self.take()?, u32::from_le_bytes(*self.take()?));
        if side >= SIDES || block >= MAX_BLOCKS {
            return Err(malformed("names a side or block that no key has"));
        }
        Ok(Address { side, block, position })
    }

    fn digest(&mut self) -> Result<Digest, ParseError> {
        bytes::decode(self.take::<{ DIGEST_BYTES }>()?, WHAT)
    }

    fn wots(&mut self) -> Result<Box<wots::Signature>, ParseError> {
        let rho = bytes::decode(self.take::<{ ELEMENT_BYTES * RHO_LEN }>()?, WHAT)?;
        let values = bytes::decode_each(self.take::<{ DIGEST_BYTES * CHAINS }>()?, WHAT)?;
        Ok(Box::new(wots::Signature { rho, values }))
    }

    /// Reads the steps from the node `at` up to the node `top`.
    fn climb(
        &mut self,
        mut at: Address,
        top: Address,
        steps: &mut Vec<Step>,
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
