//! The proof system of the `keccak` suite, over binary fields.
//!
//! This crate is internal to hashquorum, and its API may change in any release.

#![allow(missing_docs, reason = "internal to the workspace")]

pub mod channel;
pub mod field;
pub mod hash;
pub mod layers;
#[cfg(feature = "prover")]
pub mod prover;
pub mod whir;

pub use hq_multilinear::polynomial;
