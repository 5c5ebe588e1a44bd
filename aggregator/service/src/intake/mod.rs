//! Verifies and stores what is submitted, and tells the scheduler which claims have grown.

mod context;
pub mod proofs;
mod receipt;
mod standby;
mod storing;
pub mod votes;

pub use context::Intake;
pub use receipt::{Receipt, Refusal};
