//! What making keys and signing ask of a suite: its hashes in vector lanes, and under a secret.
//!
//! Nearly all the work of making a key is on its chains, so their values stay in the lanes from
//! the secret start to the leaf.

use zeroize::Zeroize;

use crate::{TweakableHash, Uniform};

/// One `T` in each vector lane.
pub trait Lanes<T>: Copy {
    const WIDTH: usize;

    fn pack(of_lane: impl FnMut(usize) -> T) -> Self;
    fn lane(&self, lane: usize) -> T;
}

/// The lanes of a hash that takes one input at a time.
#[derive(Clone, Copy)]
pub struct OneLane<T>(pub T);

impl<T: Copy> Lanes<T> for OneLane<T> {
    const WIDTH: usize = 1;

    fn pack(mut of_lane: impl FnMut(usize) -> T) -> Self {
        Self(of_lane(0))
    }

    fn lane(&self, _: usize) -> T {
        self.0
    }
}

/// In each lane, the hashes here must agree with those of [`TweakableHash`].
///
/// # Soundness
/// The methods that take a [`Self::PrfKey`] are pseudorandom functions. They share no input with
/// each other or with a public hash.
pub trait SigningHash: TweakableHash {
    type PrfKey: Zeroize + Send + Sync;
    /// These three have one width.
    type DigestLanes: Lanes<Self::Digest>;
    type RhoLanes: Lanes<Self::Rho>;
    type MessageHashLanes: Lanes<Self::MessageHash>;
    /// In each lane, a one-time key and the chain of it that the methods below count from.
    type ChainLanes;

    const LANES: usize = Self::DigestLanes::WIDTH;
    /// So many `rho`s that all miss a codeword with a probability below 2^-100.
    const ATTEMPTS: u32;

    fn prf_key(secret: &Uniform) -> Self::PrfKey;

    fn chain_lanes(
        par: &Self::Par,
        of_lane: impl Fn(usize) -> (Self::Context, usize),
    ) -> Self::ChainLanes;

    /// The secret start of the chain that is `chain` past each lane's own.
    fn chain_starts(
        &self,
        key: &Self::PrfKey,
        lanes: &Self::ChainLanes,
        chain: usize,
    ) -> Self::DigestLanes;

    /// The value at `position` of those chains, from the one before it.
    fn chain_steps(
        &self,
        lanes: &Self::ChainLanes,
        chain: usize,
        position: usize,
        before: &Self::DigestLanes,
    ) -> Self::DigestLanes;

    /// The leaf of each lane's one-time key, from the ends of all its chains.
    fn leaves(&self, lanes: &Self::ChainLanes, ends: &[Self::DigestLanes]) -> Self::DigestLanes;

    /// What stands for the XMSS node at each level and index when no slot below it is the key's.
    fn fillers(&self, key: &Self::PrfKey, places: &[(usize, u32)]) -> Vec<Self::Digest>;

    /// From the number of an attempt to its `rho` and those of the next attempts. The `rho` of an
    /// attempt must not depend on the width, or another machine would sign another codeword.
    fn rhos(
        &self,
        key: &Self::PrfKey,
        context: &Self::Context,
        payload: &Self::Payload,
    ) -> impl Fn(u32) -> Self::RhoLanes;

    /// The message hash as a function of `rho`.
    fn message_hash_of_rho(
        &self,
        par: &Self::Par,
        context: &Self::Context,
        payload: &Self::Payload,
    ) -> impl Fn(&Self::RhoLanes) -> Self::MessageHashLanes;

    /// A quick test that every codeword's hash passes. Most attempts need no more than this.
    fn may_be_codeword(_: &Self::MessageHash) -> bool {
        true
    }
}
