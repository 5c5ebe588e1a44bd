//! Secret keys, written once and compiled for each field: the parent module names it as `field`.
//!
//! Nothing here remembers what it signed: the journal does.

pub mod bpqs;
mod lanes;
pub mod lean;
mod prf;
#[cfg(feature = "store")]
pub mod secret;
pub mod stateless;
pub mod throw_away;
pub mod tree;
#[cfg(feature = "store")]
mod trees;
pub mod wots;
pub mod xmss;

use super::field;
