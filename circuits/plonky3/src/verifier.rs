//! From a STARK's bytes to a verdict.

use hq_statement::{Claim, MalformedProof, StarkError, StarkShape, Statement, Verifier};

use crate::{Circuit, Shape, check_merged_size, codec, suite_of};

/// This proof system, as the traits of `hq-statement` see it.
pub struct Plonky3;

impl Verifier for Plonky3 {
    fn check_size(&self, claims: &[Claim]) -> Result<(), MalformedProof> {
        check_merged_size(claims)
    }

    fn verify(&self, statement: &Statement, stark: &[u8]) -> Result<f64, StarkError> {
        verify(statement, stark)
    }

    fn shape(&self, stark: &[u8]) -> Result<StarkShape, StarkError> {
        let shape = Shape::read(stark)?;
        Ok(StarkShape { profile: shape.profile(), name: shape.to_string() })
    }
}

/// Checks that `stark` proves `statement`, and returns its proven bits of security.
pub fn verify(statement: &Statement, stark: &[u8]) -> Result<f64, StarkError> {
    let circuit = Circuit::new(suite_of(statement)?, Shape::read(stark)?, ())?;
    let proof = codec::decode(&circuit, stark)?;
    circuit.verify(statement, &proof)
}
