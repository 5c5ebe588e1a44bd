//! The tests of `hq-keys`, in one binary.

mod bpqs;
mod sample;
