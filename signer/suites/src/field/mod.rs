//! The tweakable hash of a suite that has two permutations over a prime field.
//!
//! Such a suite implements [`FieldSuite`], and its [`Hasher`] is then a [`crate::SigningHash`].

pub mod bytes;
mod hasher;
pub mod inputs;
mod lanes;
mod permuter;
mod signing;
mod suite;
pub mod tweak;

pub use hasher::Hasher;
pub use permuter::Permuter;
pub use suite::{CHAIN_END, CHAINS, Digits, FieldSuite, TARGET_SUM};
