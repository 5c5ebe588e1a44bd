//! Makes the STARKs that the rest of this crate verifies.

mod capacity;
mod protocol;
mod signatures;
mod writer;

use hq_statement::ProofSystem;

pub use self::signatures::trace;
pub use self::writer::Writer;
use crate::{Binary, CIRCUIT_VERSION};

pub const SYSTEM: ProofSystem = ProofSystem {
    circuit_version: CIRCUIT_VERSION,
    verifier: &Binary,
    prover: &Binary,
    capacity: &Binary,
    memory: &Binary,
    merger: None,
};
