//! The one-time signature that XMSS and BPQS share: from a signature to its leaf.

use derive_where::derive_where;

use crate::{Array, InvalidSignature, LeafInput, MessageInput, OneTimeHash, ParseError, Value};

/// Signatures walked together: enough to fill the vector lanes, few enough to stay in cache.
pub const BATCH: usize = 16;

/// A position on each chain.
pub type Digits<H> = <H as OneTimeHash>::PerChain<u8>;

#[derive_where(Clone, Debug, PartialEq, Eq)]
pub struct Signature<H: OneTimeHash> {
    pub rho: H::Rho,
    pub values: H::PerChain<H::Digest>,
}

impl<H: OneTimeHash> Signature<H> {
    pub const VALUES_BYTES: usize = H::CHAINS * H::Digest::BYTES;

    pub(crate) fn decode(
        rho: H::Rho,
        values: &[u8],
        what: &'static str,
    ) -> Result<Self, ParseError> {
        let mut signature = Self { rho, values: Array::from_fn(|_| H::Digest::default()) };
        H::Digest::decode_each(signature.values.as_mut(), values, what)?;
        Ok(signature)
    }
}

/// A one-time signature, with what it is checked against.
#[derive_where(Clone, Copy)]
pub struct OneTimeCheck<'a, H: OneTimeHash> {
    pub par: H::Par,
    pub context: H::Context,
    pub message: H::Payload,
    pub signature: &'a Signature<H>,
}

/// Every value that verification passes through, which is what a proof is made from.
#[derive_where(Clone, Debug)]
pub struct Walk<H: OneTimeHash> {
    pub hash: H::MessageHash,
    /// `None` if the hash is no codeword; the rest of the walk then means nothing.
    pub digits: Option<Digits<H>>,
    /// The input of each chain hash, ordered by the position it produces and then by chain.
    pub steps: Vec<H::ChainInput>,
    pub ends: H::PerChain<H::Digest>,
    pub capacities: H::Capacities,
    pub leaf: H::Digest,
}

impl<H: OneTimeHash> Walk<H> {
    /// The leaf that the signature leads to.
    pub fn checked_leaf(&self) -> Result<H::Digest, InvalidSignature> {
        self.digits.map(|_| self.leaf).ok_or(InvalidSignature::NoCodeword)
    }
}

/// The chain hashes that verifying any codeword takes.
pub const fn steps<H: OneTimeHash>() -> usize {
    H::CHAINS * H::CHAIN_END - H::TARGET_SUM
}

/// The digits of a message hash, if they are a codeword.
pub fn codeword<H: OneTimeHash>(hash: &H::MessageHash) -> Option<Digits<H>> {
    let sum = |digits: &Digits<H>| digits.as_ref().iter().copied().map(usize::from).sum::<usize>();
    H::digits(hash).filter(|digits| sum(digits) == H::TARGET_SUM)
}

/// Walks each signature to its leaf, all of them side by side in vector lanes.
pub fn walk<H: OneTimeHash>(hash: &H, checks: &[OneTimeCheck<'_, H>]) -> Vec<Walk<H>> {
    let hashes = hash.message_hashes(checks.iter().map(|check| MessageInput {
        par: check.par,
        context: check.context,
        payload: check.message,
        rho: check.signature.rho,
    }));
    let digits: Vec<_> = hashes.iter().map(codeword::<H>).collect();
    let mut ends: Vec<_> = checks.iter().map(|check| check.signature.values).collect();
    let steps = finish_chains(hash, checks, &digits, &mut ends);
    let inputs: Vec<_> = (checks.iter().zip(&ends))
        .map(|(check, ends)| LeafInput { par: &check.par, context: &check.context, ends })
        .collect();
    let walk = |(at, (steps, (leaf, capacities))): (usize, _)| Walk {
        hash: hashes[at],
        digits: digits[at],
        steps,
        ends: ends[at],
        capacities,
        leaf,
    };
    steps.into_iter().zip(hash.leaf_hashes(&inputs)).enumerate().map(walk).collect()
}

/// Takes `values` from their digits to the chains' ends, and returns what each signature hashed.
fn finish_chains<H: OneTimeHash>(
    hash: &H,
    checks: &[OneTimeCheck<'_, H>],
    digits: &[Option<Digits<H>>],
    values: &mut [H::PerChain<H::Digest>],
) -> Vec<Vec<H::ChainInput>> {
    let mut hashed: Vec<_> = checks.iter().map(|_| Vec::with_capacity(steps::<H>())).collect();
    let (mut inputs, mut owners) = (Vec::new(), Vec::new());
    for position in 1..=H::CHAIN_END {
        inputs.clear();
        owners.clear();
        for (index, (check, digits)) in checks.iter().zip(digits).enumerate() {
            let Some(digits) = digits else { continue };
            for chain in (0..H::CHAINS).filter(|&chain| usize::from(digits[chain]) < position) {
                let before = &values[index][chain];
                inputs.push(H::chain_input(&check.par, &check.context, chain, position, before));
                owners.push((index, chain));
            }
        }
        let outputs = hash.chain_hashes(&inputs);
        for ((&(index, chain), input), output) in owners.iter().zip(&inputs).zip(outputs) {
            hashed[index].push(*input);
            values[index][chain] = output;
        }
    }
    hashed
}
