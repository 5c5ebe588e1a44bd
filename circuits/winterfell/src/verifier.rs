//! From a STARK's bytes to a verdict.

use hq_statement::{
    Claim, MIN_SECURITY_BITS, MalformedProof, StarkError, StarkShape, Statement, Verifier,
};
use hq_suites::Family;
use hq_winterfell_air::QuorumAir;
use winter_verifier::AcceptableOptions;

use crate::{Coin, Hash, MAX_SIGNATURES, Shape, Tree, codec};

/// This proof system, as the traits of `hq-statement` see it.
pub struct Winterfell;

impl Verifier for Winterfell {
    fn check_size(&self, claims: &[Claim]) -> Result<(), MalformedProof> {
        let signers: usize = claims.iter().map(|claim| claim.signers().len()).sum();
        (signers <= MAX_SIGNATURES)
            .then_some(())
            .ok_or(MalformedProof::TooManySignatures(MAX_SIGNATURES))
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
    if Family::of(statement.suite) != Family::Goldilocks {
        return Err(StarkError::OtherSuite(statement.suite));
    }
    let shape = Shape::read(stark)?;
    let public = shape.public(statement)?;
    let bits = shape.security_bits();
    if bits < MIN_SECURITY_BITS as f64 {
        return Err(StarkError::TooWeak(bits));
    }
    let proof = codec::decode(shape, &public, stark)?;
    let options = AcceptableOptions::OptionSet(vec![shape.options()]);
    winter_verifier::verify::<QuorumAir, Hash, Coin, Tree>(proof, public, &options)
        .map_err(|error| StarkError::Invalid(error.to_string()))?;
    Ok(bits)
}
