//! Secret keys of the `goldilocks` suite.

#[allow(dead_code, reason = "no key of this suite is imported")]
#[allow(clippy::duplicate_mod, reason = "compiled once for each field")]
#[path = "construction/mod.rs"]
mod construction;

use hq_scheme::goldilocks as field;

pub use self::construction::*;
