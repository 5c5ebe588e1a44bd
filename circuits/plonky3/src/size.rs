//! How many records some claims take, which is known before any proof of them is.

use hq_plonky3_air::records;
use hq_statement::{Claim, MAX_PROOF_BYTES, MalformedProof, encoded_size};

use super::{MAX_RECORDS, Shape};

/// What a merged proof's file has besides its claims, at most.
const REST_OF_FILE: usize = 256 << 10;

/// The records of a flat proof of `claims`, and of a merged one.
pub fn record_counts(claims: &[Claim]) -> (usize, usize) {
    let slots: std::collections::BTreeSet<_> = claims.iter().map(Claim::slot).collect();
    let premises = records::premises(slots.len());
    let signers: usize = claims.iter().map(|claim| claim.signers().len()).sum();
    let runs: usize = claims.iter().map(|claim| records::runs(claim.signers()).count()).sum();
    (premises + signers, premises + Shape::all().count() + runs)
}

/// Refuses claims that no merged proof can hold.
pub fn check_merged_size(claims: &[Claim]) -> Result<(), MalformedProof> {
    match record_counts(claims) {
        (_, found) if found > MAX_RECORDS => {
            Err(MalformedProof::TooManyRecords { found, room: MAX_RECORDS })
        }
        _ if encoded_size(claims) > MAX_PROOF_BYTES - REST_OF_FILE => Err(MalformedProof::TooLarge),
        _ => Ok(()),
    }
}
