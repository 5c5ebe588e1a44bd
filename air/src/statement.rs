//! What a proof establishes, whatever proves it.

use hq_scheme::{Message, Suite};

/// For each claim, every signer has a valid signature on its slot and message, under the key and
/// kind at that position of the committee.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    pub suite: Suite,
    pub committee_id: [u8; 32],
    /// The root of the committee's tree, as the id binds it.
    pub root: [u8; 32],
    pub members: u32,
    /// Sorted and unique.
    pub claims: Vec<Claim>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    pub slot: u32,
    pub message: Message,
    /// Sorted and unique, and all below the number of members.
    pub signers: Vec<u32>,
}

impl Statement {
    /// Each signature that the statement calls for, in the order that provers take them.
    pub fn signers(&self) -> impl Iterator<Item = (&Claim, u32)> {
        self.claims
            .iter()
            .flat_map(|claim| claim.signers.iter().map(move |&member| (claim, member)))
    }
}
