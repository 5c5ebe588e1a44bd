//! The tests of `hq-keys`, in one binary.

mod bpqs;
mod keccak;
mod one_time;
mod sample;
#[cfg(feature = "store")]
mod stored;
mod vectors;
