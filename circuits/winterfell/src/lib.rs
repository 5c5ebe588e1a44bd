//! The proof system of the `goldilocks` suite: its shapes, soundness, bytes and verification by
//! Winterfell. The feature `prover` adds the module of that name.
//!
//! This crate is internal to hashquorum, and its API may change in any release.

#![allow(missing_docs, reason = "internal to the workspace")]

mod bits;
pub mod codec;
#[cfg(feature = "prover")]
pub mod prover;
mod shape;
mod tree;
mod verifier;

pub use shape::{CIRCUIT_VERSION, MAX_SIGNATURES, Shape};
pub use tree::{Coin, Hash, Tree};
pub use verifier::{Winterfell, verify};
