//! Where the secret values of one-time keys come from.

use hq_suites::SigningHash;
use zeroize::Zeroizing;

use crate::seed::Seed;

/// The pseudorandom function behind the starts of chains.
pub trait Prf<H: SigningHash>: Sync {
    /// What it tells one-time keys apart by.
    type KeyName: Copy;

    fn context(name: Self::KeyName) -> H::Context;

    /// The start of the chain that is `chain` past each lane's own. `lanes` were made from `of_lane`.
    fn chain_starts(
        &self,
        hash: &H,
        lanes: &H::ChainLanes,
        of_lane: impl Fn(usize) -> (Self::KeyName, usize),
        chain: usize,
    ) -> H::DigestLanes;
}

/// The suite's own pseudorandom function, under a key that grows from a seed.
pub struct Keyed<H: SigningHash>(pub Zeroizing<H::PrfKey>);

impl<H: SigningHash> Keyed<H> {
    pub fn new(seed: &Seed) -> Self {
        Self(Zeroizing::new(H::prf_key(&seed.derive("prf key", &[]))))
    }
}

impl<H: SigningHash> Prf<H> for Keyed<H> {
    type KeyName = H::Context;

    fn context(context: H::Context) -> H::Context {
        context
    }

    #[inline(always)]
    fn chain_starts(
        &self,
        hash: &H,
        lanes: &H::ChainLanes,
        _: impl Fn(usize) -> (H::Context, usize),
        chain: usize,
    ) -> H::DigestLanes {
        hash.chain_starts(&self.0, lanes, chain)
    }
}
