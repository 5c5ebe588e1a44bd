//! Why a STARK was not made.

use hq_statement::StarkError;
use hq_suites::InvalidSignature;
use hq_suites::provable::Unprovable;

use crate::MAX_SIGNATURES;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StarkProveError {
    #[error(transparent)]
    Signature(#[from] InvalidSignature),
    #[error(transparent)]
    Unprovable(#[from] Unprovable),
    #[error("the statement and the signatures do not name the same members")]
    Mismatch,
    #[error(
        "these signatures hold {one_time} one-time signatures and {steps} BPQS steps, and one STARK \
         has room for {MAX_SIGNATURES} with 16 steps each: prove fewer at a time"
    )]
    TooLarge { one_time: usize, steps: usize },
    #[error("the circuit refuses a child: it is invalid, or skips two queries in one round")]
    Unmergeable,
    #[error("these proofs have more records, or are more, than one merge has room for")]
    TooManyChildren,
    #[error(transparent)]
    Circuit(#[from] StarkError),
    #[error("proving failed: {0}")]
    Failed(String),
}
