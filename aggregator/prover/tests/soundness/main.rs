//! Forged traces, changed cells, changed statements and damaged proofs, all of which must fail.
//!
//! The long forms run with `cargo test --release -p hq-prover --test soundness -- --ignored`.

mod allocation;
mod carries;
mod cells;
mod dishonest;
mod forger;
mod forgery;
mod free_cells;
mod honest;
mod mutation;
mod proof_bytes;
mod proof_lists;
mod shapes;
mod sites;
mod statement;
mod tables;
mod winterfell;

use hq_scheme::Suite;

/// For the tests of Plonky3's tables. Those of statements and proof bytes take every suite.
const PLONKY3_SUITES: &[Suite] = &[Suite::Poseidon2, Suite::Lean];
