//! Secret keys of the KoalaBear suites. Nothing here remembers what it signed: the journal does.

mod lanes;
mod prf;
pub mod tree;
pub mod wots;
pub mod xmss;
