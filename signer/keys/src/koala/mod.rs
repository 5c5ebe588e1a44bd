//! Secret keys of the KoalaBear suites. Nothing here remembers what it signed: the journal does.

pub mod bpqs;
mod lanes;
pub mod lean;
mod prf;
pub mod stateless;
pub mod tree;
pub mod wots;
pub mod xmss;
