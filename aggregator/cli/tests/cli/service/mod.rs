//! `hq-aggregator serve` and `simulate`, on loopback.

mod chain;
mod committees;
mod durability;
mod guards;
mod hangup;
pub mod harness;
mod lean;
mod load;
mod page;
mod proofs;
mod quorum;
