//! The proof system that makes each suite's new proofs. Nothing else in this crate names one.

use hq_circuits::Suite;
use hq_statement::ProofSystem;
use hq_suites::Family;

/// The system that proves `suite` in this release.
pub const fn system_for(suite: Suite) -> ProofSystem {
    match Family::of(suite) {
        Family::Koala(_) => hq_layered::prover::SYSTEM,
        Family::Goldilocks => hq_winterfell::prover::SYSTEM,
        Family::Keccak => hq_binary::prover::SYSTEM,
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
        // `ProveError::TooManySignatures` names one limit for both.
        assert_eq!(
            system_for(Suite::Keccak).max_signers(),
            system_for(Suite::Goldilocks).max_signers()
        );
        // The documented constants.
        for writer in [Suite::Poseidon2, Suite::Lean].map(system_for) {
            assert_eq!(writer.circuit_version, CIRCUIT_VERSION);
            assert_eq!(writer.capacity.max_signatures(), MAX_SIGNATURES);
        }
    }
}
