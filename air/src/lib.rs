//! The tables and constraints that prove a [`Statement`], one subtree for each proof system.
//!
//! This crate is internal to hashquorum, and its API may change in any release.

#![allow(missing_docs, reason = "internal to the workspace")]

pub mod columns;
#[cfg(feature = "plonky3")]
pub mod plonky3;
mod statement;
#[cfg(feature = "winterfell")]
pub mod winterfell;

pub use statement::{Claim, Statement};
