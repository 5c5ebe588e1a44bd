//! Turns a committee's signatures into one proof.

mod vote;

#[doc(hidden)]
pub mod stark;

pub use hq_circuits as circuits;
pub use vote::{SkipReason, Vote, check};
