//! The proof system of the `keccak` suite, over binary fields.
//!
//! This crate is internal to hashquorum, and its API may change in any release.

#![allow(missing_docs, reason = "internal to the workspace")]

pub mod channel;
mod circuit;
pub mod field;
pub mod hash;
pub mod layers;
pub mod protocol;
#[cfg(feature = "prover")]
pub mod prover;
mod shape;
mod verifier;
pub mod whir;

pub use circuit::{CIRCUIT_VERSION, Circuit};
pub use hq_multilinear::polynomial;
pub use shape::{MAX_SIGNATURES, Shape};
pub use verifier::{Binary, boundary};
