//! The tests of `hq-scheme`, in one binary. Those that need a signer are in `hq-keys`.

mod keccak;
mod names;
mod steps;
mod vectors;
