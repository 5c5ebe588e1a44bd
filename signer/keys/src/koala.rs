//! Secret keys of the KoalaBear suites.

#[allow(clippy::duplicate_mod, reason = "compiled once for each field")]
#[path = "construction/mod.rs"]
mod construction;

use hq_scheme::koala as field;

pub use self::construction::*;
