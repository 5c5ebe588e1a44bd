//! Circuit 2: the proof system of the `poseidon2` and `lean` suites.
//!
//! This crate is internal to hashquorum, and its API may change in any release.

#![allow(missing_docs, reason = "internal to the workspace")]

pub mod channel;
mod circuit;
pub mod field;
pub mod layers;
pub mod merkle;
pub mod protocol;
#[cfg(feature = "prover")]
pub mod prover;
pub mod recursion;
mod shape;
mod verifier;
pub mod whir;

pub use circuit::{CIRCUIT_VERSION, Circuit};
pub use hq_multilinear::polynomial;
pub use shape::{MAX_RECORDS, MAX_SIGNATURES, Mix, Shape};
pub use verifier::{Layered, public_values, suite_of};
