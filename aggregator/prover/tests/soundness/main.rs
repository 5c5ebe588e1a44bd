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
