//! BPQS on the suites' one-time signature. Every mode is a tree of one grammar:
//!
//! ```text
//! key     = N(0, 0, 0) | H(pair, N(1, 0, 0), N(2, 0, 0))
//! N(s, b, i) = H(node at (s, b, i), message leaf at (s, b, i), N(s, b, i + 1))
//!            | message leaf at (s, b, i)
//!            | fallback leaf at (s, b, i), whose key certifies N(s, b + 1, 0)
//!            | H(foreign at (s, b, i), another scheme's public key)
//! ```

mod signature;
pub mod slh_dsa;
mod step;
mod walk;

pub use signature::{Signature, steps};
pub use step::Step;
pub use walk::{BpqsCheck, Reached, walk};

pub use crate::address::{Address, Domain, MAX_BLOCKS, POSITION_STRIDE, Role, SIDES, XMSS_NAME};
