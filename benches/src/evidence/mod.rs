//! What needs the libraries and the other signature schemes built: `docs/comparison.md`, and the
//! time to verify raw signatures.

pub mod block;
pub mod bpqs;
mod plot;
pub mod raw;
mod schemes;
mod timing;
