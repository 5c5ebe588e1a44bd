//! Turns a committee's signatures into one proof.

mod vote;

pub use hq_circuits as circuits;
pub use vote::{SkipReason, Vote, check};
