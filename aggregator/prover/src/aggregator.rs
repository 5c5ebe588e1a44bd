//! Collects valid signatures into claims, and proves them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use hq_circuits::system::System;
use hq_circuits::{
    Claim, Committee, MAX_CLAIMS, MAX_SIGNATURES, Message, Policy, Profile, Proof, Quorum,
    SignatureLine, Threshold, WeighedClaim,
};

use crate::stark::{self, StarkProveError};
use crate::{SkipReason, Vote, check, winterfell};

/// Each signer's signature, by position.
type Signatures = BTreeMap<u32, Vec<u8>>;

/// The valid signatures seen so far, one claim for each slot and message.
#[derive(Clone, Debug)]
pub struct Aggregator<'c> {
    committee: &'c Committee,
    claims: BTreeMap<(u32, Message), Signatures>,
}

/// What became of a valid signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Added {
    /// Its signer joined the claim.
    New,
    /// Its signer was in the claim already.
    Repeated,
}

/// What [`Aggregator::prove_with_progress`] is about to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Make the STARK.
    Proving,
    /// Verify the finished proof.
    Verifying,
}

/// A proof that the verifier has accepted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Proved {
    /// The proof.
    pub proof: Proof,
    /// What it establishes.
    pub claims: Vec<WeighedClaim>,
    /// Its proven classical soundness.
    pub security_bits: f64,
}

/// Why no proof was made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum ProveError {
    #[error("there is no valid signature to prove")]
    NoSignatures,
    #[error("a proof holds at most {MAX_CLAIMS} claims, and these signatures make {0}")]
    TooManyClaims(usize),
    #[error("a proof holds at most {MAX_SIGNATURES} signatures, and there are {0}")]
    TooManySignatures(usize),
    #[error("{0}")]
    TooMuchBpqs(String),
    #[error(
        "these signatures take {needed} hashes, and one {profile} proof of this suite has room for \
         {room}: prove fewer at a time"
    )]
    TooManyHashes { needed: usize, room: usize, profile: Profile },
    #[error("{0}")]
    Stark(String),
    #[error("the new proof does not verify, which is a fault in hashquorum or this machine: {0}")]
    SelfCheck(String),
}

impl<'c> Aggregator<'c> {
    /// Starts with no signatures.
    pub const fn new(committee: &'c Committee) -> Self {
        Self { committee, claims: BTreeMap::new() }
    }

    /// Checks `lines`, keeps the valid ones, and gives each its own verdict, in order.
    pub fn add(&mut self, lines: Vec<SignatureLine>) -> Vec<Result<Added, SkipReason>> {
        check(self.committee, lines).into_iter().map(|vote| Ok(self.insert(vote?))).collect()
    }

    /// The claims so far, ordered by slot and then by message.
    pub fn claims(&self) -> Vec<Claim> {
        self.claims.iter().map(|(&subject, signatures)| claim(subject, signatures)).collect()
    }

    /// How many signatures a proof would hold.
    pub fn signatures(&self) -> usize {
        self.claims.values().map(Signatures::len).sum()
    }

    /// Drops the claims that fall short of `quorum`, and returns them.
    pub fn drop_below(&mut self, quorum: Quorum) -> Vec<WeighedClaim> {
        let mut dropped = Vec::new();
        self.claims.retain(|&subject, signatures| {
            let claim = claim(subject, signatures).weighed(self.committee);
            let enough = quorum.admits(&claim);
            dropped.extend((!enough).then_some(claim));
            enough
        });
        dropped
    }

    /// Proves every claim on all cores, and verifies the proof.
    pub fn prove(&self, profile: Profile) -> Result<Proved, ProveError> {
        self.prove_with_progress(profile, |_| ())
    }

    /// As [`Self::prove`], calling `progress` before each stage.
    pub fn prove_with_progress(
        &self,
        profile: Profile,
        mut progress: impl FnMut(Stage),
    ) -> Result<Proved, ProveError> {
        match (self.claims.len(), self.signatures()) {
            (0, _) => return Err(ProveError::NoSignatures),
            (claims, _) if claims > MAX_CLAIMS => return Err(ProveError::TooManyClaims(claims)),
            (_, count) if count > MAX_SIGNATURES => {
                return Err(ProveError::TooManySignatures(count));
            }
            _ => {}
        }
        progress(Stage::Proving);
        let draft = Proof::new(*self.committee.summary(), self.claims()).map_err(self_check)?;
        let signatures: Vec<_> =
            self.claims.values().flat_map(Signatures::values).map(Vec::as_slice).collect();
        let (statement, committee) = (&draft.statement(), self.committee);
        let stark = match System::of(committee.suite()) {
            System::Winterfell => winterfell::prove(statement, committee, &signatures, profile)?,
            System::Plonky3 => {
                stark::prove(statement, committee, &signatures, profile).map_err(|error| {
                    match error {
                        StarkProveError::TooLarge { .. } => {
                            ProveError::TooMuchBpqs(error.to_string())
                        }
                        _ => ProveError::Stark(error.to_string()),
                    }
                })?
            }
        };

        progress(Stage::Verifying);
        // From the file's bytes, as a verifier will see it.
        let file = draft.with_stark(stark).map_err(self_check)?.to_bytes();
        let proof = Proof::from_bytes(&file).map_err(self_check)?;
        let anyone = Policy::any_message(Threshold::members(1).map_err(self_check)?);
        let accepted = proof.verify(self.committee, &anyone).map_err(self_check)?;
        Ok(Proved { proof, claims: accepted.claims, security_bits: accepted.security_bits })
    }

    fn insert(&mut self, vote: Vote) -> Added {
        match self.claims.entry((vote.slot, vote.message)).or_default().entry(vote.member) {
            Entry::Occupied(_) => Added::Repeated,
            Entry::Vacant(seat) => {
                seat.insert(vote.signature);
                Added::New
            }
        }
    }
}

fn claim((slot, message): (u32, Message), signatures: &Signatures) -> Claim {
    Claim::new(slot, message, signatures.keys().copied()).expect("a claim starts with a signature")
}

fn self_check(error: impl std::error::Error) -> ProveError {
    ProveError::SelfCheck(error.to_string())
}
