//! The proof file: its versions, claims about one committee, and the STARK that establishes them.

use hq_committee::CommitteeSummary;
use hq_suites::Suite;

use crate::encoding::Head;
use crate::{
    Claim, FORMAT_VERSION, MAX_CLAIMS, MAX_PROOF_BYTES, MAX_SIGNERS, MalformedProof, Statement,
    UncheckedClaim,
};

/// A file that keeps every rule of the format. Its STARK is bytes that nothing here reads.
#[derive(Clone, PartialEq, Eq)]
pub struct ProofFile {
    head: Head,
    stark: Vec<u8>,
}

impl ProofFile {
    /// Reads a proof file. `max_signers` gives the most signers in a proof of a suite and circuit
    /// version, or `None` if the suite has no circuit of that version.
    pub fn from_bytes(
        bytes: &[u8],
        max_signers: impl FnOnce(Suite, u16) -> Option<usize>,
    ) -> Result<Self, MalformedProof> {
        let (head, stark) = Head::decode(bytes, max_signers)?;
        check(&head)?;
        Ok(Self { head, stark: stark.to_vec() })
    }

    /// A file that still lacks its STARK.
    pub fn draft(
        circuit_version: u16,
        committee: CommitteeSummary,
        claims: Vec<Claim>,
    ) -> Result<Self, MalformedProof> {
        let head = Head { format_version: FORMAT_VERSION, circuit_version, committee, claims };
        check(&head)?;
        Ok(Self { head, stark: Vec::new() })
    }

    /// The same claims with this STARK, unless the file would be too large.
    pub fn with_stark(self, stark: Vec<u8>) -> Result<Self, MalformedProof> {
        let file = Self { stark, ..self };
        (file.size() <= MAX_PROOF_BYTES).then_some(file).ok_or(MalformedProof::TooLarge)
    }

    /// The file's one encoding.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = self.head.encode();
        bytes.extend_from_slice(&self.stark);
        bytes
    }

    /// The length of [`Self::to_bytes`].
    pub fn size(&self) -> usize {
        self.head.encode().len() + self.stark.len()
    }

    /// The version of the file's layout.
    pub const fn format_version(&self) -> u16 {
        self.head.format_version
    }

    /// With the committee's suite, it picks the verifier.
    pub const fn circuit_version(&self) -> u16 {
        self.head.circuit_version
    }

    /// The committee that the file says it is about.
    pub const fn committee(&self) -> &CommitteeSummary {
        &self.head.committee
    }

    /// What the file says, ordered by slot and then by message.
    pub fn unverified_claims(&self) -> &[Claim] {
        &self.head.claims
    }

    /// The bytes after the claims.
    pub fn stark(&self) -> &[u8] {
        &self.stark
    }

    /// What the STARK must establish.
    pub fn statement(&self) -> Statement {
        let Head { committee, claims, .. } = &self.head;
        let claims = claims.iter().map(|claim| UncheckedClaim {
            slot: claim.slot(),
            message: *claim.message(),
            signers: claim.signers().to_vec(),
        });
        Statement {
            suite: committee.suite(),
            committee_id: *committee.id().as_bytes(),
            root: committee.root(),
            members: committee.members() as u32,
            claims: claims.collect(),
        }
    }
}

/// The rules that span claims.
fn check(Head { committee, claims, .. }: &Head) -> Result<(), MalformedProof> {
    let members = committee.members();
    let last = claims.iter().map(Claim::last_signer).max().ok_or(MalformedProof::NoClaim)?;
    if last as usize >= members {
        return Err(MalformedProof::UnknownMember { member: last, members });
    }
    if claims.len() > MAX_CLAIMS {
        return Err(MalformedProof::TooManyClaims(claims.len()));
    }
    if claims.iter().map(|claim| claim.signers().len()).sum::<usize>() > MAX_SIGNERS {
        return Err(MalformedProof::TooManySignatures(MAX_SIGNERS));
    }
    if !claims.is_sorted_by(|a, b| (a.slot(), a.message()) < (b.slot(), b.message())) {
        return Err(MalformedProof::ClaimOrder);
    }
    Ok(())
}
