//! The tests of `hq-keys`, in one binary.

mod bpqs;
mod sample;
#[cfg(feature = "store")]
mod stored;
