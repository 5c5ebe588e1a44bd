//! From a STARK's bytes to a verdict.

use hq_binary_air::boundary::Boundary;
use hq_statement::{
    Claim, MIN_SECURITY_BITS, MalformedProof, StarkError, StarkShape, Statement, Verifier,
};
use hq_suites::Suite;

use crate::channel::{Channel, Reader, Refusal};
use crate::whir::ProximityBound;
use crate::{Circuit, MAX_SIGNATURES, Shape};

/// This proof system, as the traits of `hq-statement` see it.
pub struct Binary;

impl Verifier for Binary {
    fn check_size(&self, claims: &[Claim]) -> Result<(), MalformedProof> {
        match claims.iter().map(|claim| claim.signers().len()).sum() {
            0..=MAX_SIGNATURES => Ok(()),
            _ => Err(MalformedProof::TooManySignatures(MAX_SIGNATURES)),
        }
    }

    fn verify(&self, statement: &Statement, stark: &[u8]) -> Result<f64, StarkError> {
        let (boundary, shape) = (boundary(statement)?, Shape::read(stark)?);
        // Else a task has no row, or a small statement costs the verifier a large shape's time.
        if Shape::holding(shape.profile, boundary.rows()) != Some(shape) {
            return Err(StarkError::Invalid(format!("they do not have the shape {shape}")));
        }
        let circuit = Circuit::new(shape);
        let bits = circuit.bits(ProximityBound::Current);
        if !(MIN_SECURITY_BITS as f64..).contains(&bits) {
            return Err(StarkError::TooWeak(bits));
        }
        let mut channel = Channel::new(Reader::new(&stark[Shape::BYTES..]));
        circuit.verify(&mut channel, &circuit.preamble(statement), &boundary);
        match channel.backend.finish() {
            Ok(()) => Ok(bits),
            Err(Refusal::Check(name)) => {
                Err(StarkError::Invalid(format!("the check of {name} fails")))
            }
            Err(Refusal::Length(rest)) => {
                Err(StarkError::Length { expected: Shape::BYTES + rest, found: stark.len() })
            }
        }
    }

    fn shape(&self, stark: &[u8]) -> Result<StarkShape, StarkError> {
        Shape::read(stark)
            .map(|shape| StarkShape { profile: shape.profile, name: shape.to_string() })
    }
}

/// The boundary of a statement that this circuit can prove.
pub fn boundary(statement: &Statement) -> Result<Boundary, StarkError> {
    if statement.suite != Suite::Keccak {
        return Err(StarkError::OtherSuite(statement.suite));
    }
    let found = statement.claims.iter().map(|claim| claim.signers.len()).sum();
    if found > MAX_SIGNATURES {
        return Err(StarkError::TooManySigners { found, room: MAX_SIGNATURES });
    }
    statement.check()?;
    Boundary::new(statement).ok_or_else(|| StarkError::Invalid("there are none".into()))
}
