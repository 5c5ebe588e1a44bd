//! Multilinear polynomials, and the parts of their commitment that are the same over any field.
//!
//! This crate is internal to hashquorum, and its API may change in any release.

#![allow(missing_docs, reason = "internal to the workspace")]

pub mod multiproof;
pub mod polynomial;
mod ring;
pub mod whir;

pub use ring::Ring;
