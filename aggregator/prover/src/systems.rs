//! The proof system that makes each suite's new proofs. Nothing else in this crate names one.

use hq_circuits::Suite;
use hq_statement::ProofSystem;
use hq_suites::Family;

/// The system that proves `suite` in this release.
pub const fn system_for(suite: Suite) -> ProofSystem {
    match Family::of(suite) {
        Family::Koala(_) => hq_layered::prover::SYSTEM,
        Family::Goldilocks => hq_winterfell::prover::SYSTEM,
        Family::Keccak => ProofSystem { prover: &NoCircuit, ..hq_winterfell::prover::SYSTEM },
    }
}

/// Refuses to prove a suite that has no circuit.
struct NoCircuit;

impl hq_statement::Prover for NoCircuit {
    fn relative_time(&self, _: hq_statement::Profile) -> f64 {
        1.0
    }

    fn prove(
        &self,
        statement: &hq_statement::Statement,
        _: &hq_committee::Committee,
        _: &[&[u8]],
        _: hq_statement::Profile,
    ) -> Result<Vec<u8>, hq_statement::ProverError> {
        Err(format!("this release cannot prove the {} suite", statement.suite).into())
    }
}

#[cfg(test)]
mod tests {
    use hq_circuits::system::System;
    use hq_circuits::{CIRCUIT_VERSION, MAX_SIGNATURES};

    use super::*;

    #[test]
    fn the_verifier_reads_what_each_suites_prover_writes() {
        for &suite in Suite::ALL {
            let writer = system_for(suite);
            let reader = System::of(suite, writer.circuit_version).unwrap();
            assert_eq!(writer.max_signers(), reader.max_signers(), "{suite}");
        }
        // The documented constants.
        for writer in [Suite::Poseidon2, Suite::Lean].map(system_for) {
            assert_eq!(writer.circuit_version, CIRCUIT_VERSION);
            assert_eq!(writer.capacity.max_signatures(), MAX_SIGNATURES);
        }
    }
}
