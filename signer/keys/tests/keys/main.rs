//! The tests of `hq-keys`, in one binary.

mod sample;
