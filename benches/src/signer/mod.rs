//! `hq-signer serve` on loopback, with ordinary keys and with threshold parties.

pub mod batch;
mod cluster;
pub mod served;
pub mod threshold;
