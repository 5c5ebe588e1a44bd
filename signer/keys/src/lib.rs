//! Secret keys for hashquorum: key generation, keystore, journal and signing.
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

mod koala;
mod sample;
mod seed;
mod shape;
mod throw_away;

#[doc(hidden)]
pub mod testing;

pub use sample::{
    SAMPLE_SLOTS, Sample, SampleError, SampleKind, SampleMessage, SampleOptions, SampleSignature,
    sample,
};
pub use shape::{Fallback, Mode};
