//! Makes the STARK that `hq_circuits::winterfell` verifies. Not a stable API.

#![allow(missing_docs, reason = "internal to the workspace")]

mod extension;
pub mod memory;
mod prover;
mod quotient;

use hq_air::Statement;
use hq_air::winterfell::trace::{Opening, Rows, Signature, Witness};
use hq_air::winterfell::{Base, Public, import};
use hq_circuits::winterfell::{Shape, codec};
use hq_circuits::{Committee, Member, Profile};
use hq_scheme::Kind;
use hq_scheme::goldilocks::{Key, bpqs, bytes, xmss};
use rayon::prelude::*;
use tracing::info_span;
use winter_prover::Prover;

use self::prover::{MainSegment, QuorumProver};
use crate::ProveError;

/// `signatures` has a valid one for each of [`Statement::signers`].
pub fn prove(
    statement: &Statement,
    committee: &Committee,
    signatures: &[&[u8]],
    profile: Profile,
) -> Result<Vec<u8>, ProveError> {
    let (shape, public, rows) = rows(statement, committee, signatures, profile)?;
    let columns = info_span!("columns").in_scope(|| rows.columns(shape.rows()));
    drop(rows);
    prove_columns(shape, public, columns)
}

/// The rows, with the smallest shape of `profile` that holds them.
pub fn rows(
    statement: &Statement,
    committee: &Committee,
    signatures: &[&[u8]],
    profile: Profile,
) -> Result<(Shape, Public, Rows), ProveError> {
    let members = statement.signers().map(|(_, member)| &committee.members()[member as usize]);
    let pairs: Vec<_> = members.zip(signatures).collect();
    let witnesses: Vec<_> =
        pairs.par_iter().map(|(member, bytes)| witness(member, bytes)).collect::<Result<_, _>>()?;
    let opening = Opening::new(&Public::new(&[], statement).map_err(failed)?);
    let (needed, room) = (opening.rows_with(&witnesses), Shape::all(profile).last());
    let too_many =
        || ProveError::TooManyHashes { needed, room: room.map_or(0, Shape::rows), profile };
    let shape = Shape::all(profile).find(|shape| shape.rows() >= needed).ok_or_else(too_many)?;
    let public = shape.public(statement).map_err(failed)?;
    let node = |depth, index| {
        let node = bytes::decode(&committee.tree().node(depth, index), "a node");
        import(&node.expect("the committee's keys are of this suite"))
    };
    let rows = info_span!("rows").in_scope(|| Rows::new(&public, &witnesses, opening.rows(node)));
    Ok((shape, public, rows))
}

/// Proves these cells. Nothing checks them before the verifier does.
pub fn prove_columns(
    shape: Shape,
    public: Public,
    columns: Vec<Vec<Base>>,
) -> Result<Vec<u8>, ProveError> {
    let prover = QuorumProver { options: shape.options(), public };
    Ok(codec::encode(shape, &prover.prove(MainSegment::new(columns)).map_err(failed)?))
}

fn witness(member: &Member, bytes: &[u8]) -> Result<Witness, ProveError> {
    let signature = if member.kind == Kind::Bpqs {
        Signature::Bpqs(bpqs::steps(bytes).map_err(failed)?)
    } else {
        Signature::Xmss(Box::new(xmss::Signature::decode(bytes).map_err(failed)?))
    };
    Ok(Witness { par: Key::of(&member.public_key).map_err(failed)?.par, signature })
}

fn failed(error: impl std::fmt::Display) -> ProveError {
    ProveError::Stark(format!("proving failed: {error}"))
}
