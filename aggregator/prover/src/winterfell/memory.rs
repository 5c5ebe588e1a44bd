//! What a proof will take, found without hashing.

use hq_air::winterfell::Public;
use hq_air::winterfell::trace::Opening;
use hq_circuits::winterfell::Shape;
use hq_circuits::{Claim, Committee, Profile, Proof, SignatureLine};

use super::witness;
use crate::plan::union;

/// Both are fitted to the peaks in `docs/goldilocks.md`.
const BASE_BYTES: u64 = 32 << 20;
const BYTES_PER_POINT: u64 = 2650;

/// The bytes that one STARK over `lines` takes, or `None` if no shape of `profile` holds them.
/// A line that cannot be read counts for nothing, since it will not be proved.
pub fn needed(committee: &Committee, lines: &[SignatureLine], profile: Profile) -> Option<u64> {
    let read = |line: &SignatureLine| {
        let member = committee.signer_of(line).ok()?;
        let witness = witness(&committee.members()[member as usize], &line.signature).ok()?;
        Some((Claim::new(line.slot, line.message, [member])?, witness))
    };
    let (votes, witnesses): (Vec<_>, Vec<_>) = lines.iter().filter_map(read).unzip();
    if votes.is_empty() {
        return Some(BASE_BYTES);
    }
    let draft = Proof::new(*committee.summary(), union(&votes)).ok()?;
    let rows = Opening::new(&Public::new(&[], &draft.statement()).ok()?).rows_with(&witnesses);
    let shape = Shape::all(profile).find(|shape| shape.rows() >= rows)?;
    Some(BASE_BYTES + BYTES_PER_POINT * shape.points() as u64)
}
