//! The proof system of the KoalaBear suites: its shapes, parameters, bytes, verifier and recursion.
//! The feature `prover` adds the module of that name.
//!
//! This crate is internal to hashquorum, and its API may change in any release.

#![allow(missing_docs, reason = "internal to the workspace")]

mod bits;
mod circuit;
pub mod codec;
pub mod commitment;
pub mod merkle;
pub mod merkle_hash;
pub mod parameters;
pub mod paths;
#[cfg(feature = "prover")]
pub mod prover;
pub mod recursion;
mod shape;
mod size;
mod verifier;

pub use circuit::{CIRCUIT_VERSION, Circuit, suite_of};
pub use hq_plonky3_air::merge::Ext;
pub use parameters::Challenger;
pub use shape::{Instance, MAX_CHILDREN, MAX_RECORDS, MAX_SIGNATURES, Mix, Shape};
pub use size::{check_merged_size, record_counts};
pub use verifier::{Plonky3, verify};
