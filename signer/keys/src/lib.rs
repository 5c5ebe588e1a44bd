//! Secret keys for hashquorum: key generation, keystore, journal and signing.
//!
//! `Signer` is a key on disk, which records each use in its journal before it signs. [`sample`]
//! makes throw-away committees, and needs no feature:
//!
//! ```
//! use hq_keys::{SampleOptions, sample};
//! use hq_scheme::{Signed, verify};
//!
//! let options = SampleOptions::new(4).first_signers(3);
//! let sample = sample(&options)?;
//! for one in &sample.signatures {
//!     let (kind, key) = &sample.members[one.member];
//!     let (slot, message, signature) = (one.slot, &one.message, &one.bytes[..]);
//!     verify(options.suite, &Signed { kind: *kind, key, slot, message, signature })?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(not(feature = "store"), allow(dead_code, reason = "parts serve stored keys only"))]

mod construction;
mod ext;
#[cfg(feature = "store")]
mod memory;
mod one_time;
mod sample;
mod seed;
mod shape;
#[cfg(feature = "store")]
mod store;
mod throw_away;
mod throw_away_keccak;

#[doc(hidden)]
pub mod testing;

pub use ext::ExtKey;
#[cfg(feature = "store")]
pub use memory::lock_memory;
pub use one_time::OneTimeKey;
pub use sample::{
    SAMPLE_SLOTS, Sample, SampleError, SampleKind, SampleMessage, SampleOptions, SampleSignature,
    sample,
};
pub use shape::{Fallback, Mode};
#[cfg(feature = "store")]
pub use store::{
    Capacity, DEFAULT_SLOTS, KeyError, KeyFolder, KeyOptions, LastUsed, LeanRole, Password,
    Progress, Recorded, Refusal, Request, Signature, Signer, Status, Track, TreeJob, WHOLE_RANGE,
    Warning, set_state_home,
};

/// What `hq-threshold` and `hq-signer` build on besides. Not a stable API.
#[cfg(feature = "store")]
#[doc(hidden)]
pub mod parts {
    pub use crate::construction::tree::{Tree, filler_places};
    pub use crate::seed::Seed;
    pub use crate::store::cache::report;
    pub use crate::store::error::At;
    pub use crate::store::recover::{Scope, recover};
    pub use crate::store::status::near_end;
    pub use crate::store::{disk, journal, keystore, state};
}
