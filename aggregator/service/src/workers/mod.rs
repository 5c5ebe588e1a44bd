//! Proving on many machines, through NATS JetStream.
//!
//! A coordinator ([`Workers`]) puts each job's input in the object store and the job in a work
//! queue. A [`Worker`] takes a job, reports progress until it is done, and publishes the STARK.
//! The queue redelivers what a dead worker held. The coordinator trusts nothing that comes back.

mod access;
mod coordinator;
mod link;
mod objects;
mod offer;
pub mod wire;
mod worker;

pub use access::{Login, Nats, NatsError};
pub use coordinator::{Event, Workers};
pub use offer::Setback;
pub use worker::Worker;
