//! Makes a STARK over signatures.

use hq_binary_air::trace::Trace;
use hq_binary_air::trace::signature::Witness;
use hq_committee::Committee;
use hq_statement::{Profile, Prover, ProverError, Statement, by_profile};
use hq_suites::InvalidSignature;
use hq_suites::keccak::sponge::lanes;
use hq_suites::keccak::{Key, Signature};

use crate::{Binary, Circuit, Shape, boundary};

impl Prover for Binary {
    fn relative_time(&self, profile: Profile) -> f64 {
        by_profile(profile, 1.0, 1.05, 1.2)
    }

    fn prove(
        &self,
        statement: &Statement,
        committee: &Committee,
        signatures: &[&[u8]],
        profile: Profile,
    ) -> Result<Vec<u8>, ProverError> {
        let (shape, trace) = trace(statement, committee, signatures, profile)?;
        Ok(Circuit::new(shape).prove(statement, &trace))
    }
}

/// The shape of `statement`, and the trace of its signatures.
pub fn trace(
    statement: &Statement,
    committee: &Committee,
    signatures: &[&[u8]],
    profile: Profile,
) -> Result<(Shape, Trace), ProverError> {
    let (boundary, summary) = (boundary(statement)?, committee.summary());
    if (summary.root(), summary.members()) != (statement.root, statement.members as usize)
        || signatures.len() != statement.signers().count()
    {
        return Err("the committee or the signatures are not those of the statement".into());
    }
    let shape = Shape::holding(profile, boundary.rows()).expect("the signers are within the limit");
    let mut witnesses = Vec::with_capacity(signatures.len());
    for ((claim, member), bytes) in statement.signers().zip(signatures) {
        let signature = Signature::decode(bytes)?;
        if signature.slot != claim.slot {
            return Err(
                InvalidSignature::OtherSlot { named: signature.slot, slot: claim.slot }.into()
            );
        }
        let key = Key::of(&committee.members()[member as usize].public_key)?;
        witnesses.push(Witness { key, signature });
    }
    let node = |depth, index| lanes(&committee.tree().node(depth, index));
    Ok((shape, Trace::new(boundary, shape.heights(), &witnesses, &node)?))
}
