//! What the tests share. It uses no crate of the product, so that any of them may use it.

#[cfg(feature = "http")]
pub mod http;
mod inputs;
mod leanvm;
mod ran;
mod sandbox;

pub use inputs::{fixture, in_repository, outside_vector};
pub use leanvm::leanvm;
pub use ran::Ran;
pub use sandbox::{Sandbox, binary};
