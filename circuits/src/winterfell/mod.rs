//! The STARK of the `goldilocks` suite: its shapes, soundness, bytes and verification by Winterfell.
//!
//! Shared with the prover, and not a stable API.

#![allow(missing_docs, reason = "internal to the workspace")]

mod bits;
pub mod codec;
mod shape;
mod tree;

use hq_air::Statement;
use hq_air::winterfell::{Base, QuorumAir};
use winter_verifier::AcceptableOptions;
use winter_verifier::crypto::{DefaultRandomCoin, hashers};

pub use self::shape::Shape;
pub use self::tree::Tree;
use crate::system::{MIN_SECURITY_BITS, StarkError};

pub type Hash = hashers::Blake3_256<Base>;
pub type Coin = DefaultRandomCoin<Hash>;

/// Checks that `stark` proves `statement`, and returns its proven bits of security.
pub fn verify(statement: &Statement, stark: &[u8]) -> Result<f64, StarkError> {
    let shape = Shape::read(stark)?;
    let public = shape.public(statement)?;
    let bits = shape.security_bits();
    if bits < MIN_SECURITY_BITS as f64 {
        return Err(StarkError::TooWeak(bits));
    }
    let proof = codec::decode(shape, &public, stark)?;
    let options = AcceptableOptions::OptionSet(vec![shape.options()]);
    winter_verifier::verify::<QuorumAir, Hash, Coin, Tree>(proof, public, &options)
        .map_err(|error| StarkError::Invalid(error.to_string()))?;
    Ok(bits)
}
