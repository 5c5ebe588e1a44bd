//! The STARK of the KoalaBear suites: its shapes, parameters, bytes and verification.
//!
//! Shared with the prover, and not a stable API.

#![allow(missing_docs, reason = "internal to the workspace")]

mod bits;
pub mod codec;
pub mod commitment;
pub mod merkle;
pub mod parameters;
mod paths;
mod shape;
mod system;

use hq_air::Statement;

pub use crate::Profile;
pub use crate::system::{CIRCUIT_VERSION, MAX_SIGNATURES, MIN_SECURITY_BITS, StarkError};
pub use shape::{Instance, Mix, Shape};
pub use system::{Challenger, Ext, System};

/// Checks that `stark` proves `statement`, and returns its proven bits of security.
pub fn verify(statement: &Statement, stark: &[u8]) -> Result<f64, StarkError> {
    let system = System::new(statement.suite, Shape::read(stark)?, ())?;
    let proof = codec::decode(&system, stark)?;
    system.verify(statement, &proof)
}
