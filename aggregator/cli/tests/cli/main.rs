//! The real `hq-aggregator` and `hq-verify`, end to end. Run with `cargo test --workspace`, which
//! builds both.

mod bad_input;
mod policy;
mod sandbox;
#[cfg(unix)]
mod service;
mod vectors;
