//! XMSS and BPQS secret keys over any [`hq_suites::SigningHash`].
//!
//! Nothing here remembers what it signed: the journal does.

pub mod bpqs;
pub mod keccak;
pub mod lean;
pub mod prf;
pub mod stateless;
pub mod tree;
pub mod wots;
pub mod xmss;
