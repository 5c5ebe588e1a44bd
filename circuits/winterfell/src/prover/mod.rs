//! Makes the STARK that the rest of this crate verifies.

mod capacity;
mod extension;
mod flat;
mod memory;
mod quotient;
mod segments;

use hq_statement::ProofSystem;

pub use self::flat::{prove_columns, rows};
use crate::{CIRCUIT_VERSION, Winterfell};

pub const SYSTEM: ProofSystem = ProofSystem {
    circuit_version: CIRCUIT_VERSION,
    verifier: &Winterfell,
    prover: &Winterfell,
    capacity: &Winterfell,
    memory: &Winterfell,
    merger: None,
};
