//! Claims, thresholds and proofs, and their verification. No secrets, no proving.

mod claim;
mod threshold;

#[doc(hidden)]
pub mod stark;

pub use claim::{Claim, WeighedClaim};
pub use hq_committee::{
    BadRecord, Committee, CommitteeError, CommitteeId, CommitteeSummary, MAX_MEMBERS, Member,
    Record, SignatureLine, UnknownSigner, Warning, parse_signatures, read_signatures,
};
pub use hq_scheme::{
    InvalidSignature, Kind, Message, ParseError, PublicKey, Signed, Suite, decode_hex, encode_hex,
    verify as verify_signature,
};
pub use stark::{MAX_SIGNATURES, Profile};
pub use threshold::{Quorum, Threshold, ThresholdError};

/// The version of the proof file.
pub const FORMAT_VERSION: u16 = 1;
