//! The tables that prove signatures of the `keccak` suite. A cell is one lane of Keccak's state.
//!
//! A [`table::Table`] is data: hashes, products and bus messages over affine [`form::Form`]s. The
//! statement reaches the tables as more messages, its [`boundary::Boundary`].
//!
//! This crate is internal to hashquorum, and its API may change in any release.

#![allow(missing_docs, reason = "internal to the workspace")]

pub mod boundary;
pub mod bus;
pub mod form;
pub mod layout;
pub mod roster;
pub mod signature;
pub mod sponge;
pub mod table;
#[cfg(feature = "prover")]
pub mod trace;
