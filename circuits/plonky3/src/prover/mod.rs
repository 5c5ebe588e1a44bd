//! Makes the STARKs that the rest of this crate verifies.

mod capacity;
mod child;
mod encode;
mod error;
mod flat;
mod fold;
mod layout;
mod memory;
pub mod merge;
mod opener;
mod stack;
mod trace;
mod tree;

use hq_statement::ProofSystem;

pub use self::capacity::counted_rows;
pub use self::child::Child;
pub use self::error::StarkProveError;
pub use self::flat::rows;
pub use self::opener::Stripes;
pub use self::trace::Trace;
use crate::{CIRCUIT_VERSION, Plonky3};

pub const SYSTEM: ProofSystem = ProofSystem {
    circuit_version: CIRCUIT_VERSION,
    verifier: &Plonky3,
    prover: &Plonky3,
    capacity: &Plonky3,
    memory: &Plonky3,
    merger: Some(&Plonky3),
};
