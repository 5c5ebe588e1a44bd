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
mod profile;
mod shape;
mod system;

use hq_air::Statement;
use hq_scheme::ParseError;

pub use profile::Profile;
pub use shape::{Instance, MAX_SIGNATURES, Mix, Shape};
pub use system::{Challenger, Ext, System};

/// Changes whenever a table, a shape or a parameter does.
pub const CIRCUIT_VERSION: u16 = 1;
/// The verifier refuses a shape with fewer proven bits, composed over the whole proof.
pub const MIN_SECURITY_BITS: usize = 120;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum StarkError {
    #[error("the STARK names a shape that this release does not know")]
    UnknownShape,
    #[error("the STARK has {found} bytes, but its shape and openings take {expected}")]
    Length { expected: usize, found: usize },
    #[error("the STARK is not in its one valid encoding")]
    Encoding,
    #[error(transparent)]
    Statement(#[from] ParseError),
    #[error("the STARK's shape has no usable parameters: {0}")]
    Parameters(String),
    #[error("the STARK's shape gives {0:.1} proven bits, and {MIN_SECURITY_BITS} are required")]
    TooWeak(f64),
    #[error("the STARK does not prove these claims ({0})")]
    Invalid(String),
}

/// Checks that `stark` proves `statement`, and returns its proven bits of security.
pub fn verify(statement: &Statement, stark: &[u8]) -> Result<f64, StarkError> {
    let system = System::new(statement.suite, Shape::read(stark)?, ())?;
    let proof = codec::decode(&system, stark)?;
    system.verify(statement, &proof)
}
