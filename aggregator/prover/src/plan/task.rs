//! One job with all that it takes: making its STARK, and checking one made by anybody.

use hq_circuits::system::{self, System};
use hq_circuits::{Committee, Profile, Proof, Trusted};

use crate::{ProveError, Proved, recursion, stark, winterfell};

pub struct Task<'a> {
    /// The result, but for its STARK.
    pub draft: Proof,
    pub input: Input<'a>,
}

pub enum Input<'a> {
    /// A valid signature for each of the draft's signers, in order.
    Signatures { committee: &'a Committee, profile: Profile, signatures: Vec<&'a [u8]> },
    /// Verified proofs of the draft's committee.
    Children(Vec<&'a Proof>),
}

impl Task<'_> {
    /// Makes the STARK on all cores.
    pub fn prove(&self) -> Result<Vec<u8>, ProveError> {
        let stark = self.stark();
        #[cfg(debug_assertions)]
        let stark = stark.map(corrupt_for_a_test);
        stark
    }

    fn stark(&self) -> Result<Vec<u8>, ProveError> {
        let statement = &self.draft.statement();
        let stark = match &self.input {
            Input::Children(children) => recursion::prove(statement, children),
            Input::Signatures { committee, profile, signatures } => {
                if System::of(statement.suite) == System::Winterfell {
                    return winterfell::prove(statement, committee, signatures, *profile);
                }
                stark::prove(statement, committee, signatures, *profile)
            }
        };
        stark.map_err(|error| ProveError::Stark(error.to_string()))
    }

    /// The result, if `stark` proves the draft's claims in the profile asked for.
    pub fn accept<'c>(
        &self,
        committee: impl Into<Trusted<'c>>,
        stark: Vec<u8>,
    ) -> Result<Proved, String> {
        // From the file's bytes, as a verifier will see it.
        let file = self.draft.clone().with_stark(stark).map_err(text)?.to_bytes();
        let proved = Proved::verify(Proof::from_bytes(&file).map_err(text)?, committee);
        let proved = proved.map_err(text)?;
        if let Input::Signatures { committee, profile, .. } = &self.input {
            let (found, _) =
                system::shape(committee.suite(), proved.proof.stark()).map_err(text)?;
            if found != *profile {
                return Err(format!("the proof has profile {found}, not {profile}"));
            }
        }
        Ok(proved)
    }
}

/// Stands for a fault in the prover or the machine, while the file that the variable names exists.
#[cfg(debug_assertions)]
fn corrupt_for_a_test(mut stark: Vec<u8>) -> Vec<u8> {
    let switch = std::env::var_os("HQ_TEST_CORRUPT_WHILE");
    if switch.is_some_and(|file| std::path::Path::new(&file).exists()) {
        let middle = stark.len() / 2;
        stark[middle] ^= 1;
    }
    stark
}

fn text(error: impl std::error::Error) -> String {
    error.to_string()
}
