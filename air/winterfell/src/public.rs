//! The statement in field elements. The verifier hashes all of it, and puts it on the bus itself.

use hq_statement::Statement;
use hq_suites::ParseError;
use hq_suites::goldilocks::{DIGEST_LEN, MESSAGE_LEN, bytes, roster};
use winter_math::ToElements;

use super::{Base, import};

#[derive(Clone, Debug)]
pub struct Public {
    /// What the transcript starts with: the caller's label, the committee's id and its size.
    header: Vec<Base>,
    pub root: [Base; DIGEST_LEN],
    /// How far below the root the seats are.
    pub depth: Base,
    pub votes: Vec<Approval>,
}

/// One member's part in one claim.
#[derive(Clone, Copy, Debug)]
pub struct Approval {
    pub message: [Base; MESSAGE_LEN],
    pub slot: Base,
    pub member: Base,
}

impl Public {
    /// `label` names the versions and the shape.
    pub fn new(label: &[u8], statement: &Statement) -> Result<Self, ParseError> {
        statement.check()?;
        let named = label.iter().chain(&statement.committee_id).map(|&byte| u32::from(byte));
        let header = [label.len() as u32].into_iter().chain(named).chain([statement.members]);
        let votes = statement.claims.iter().flat_map(|claim| {
            let message = import(&bytes::limbs_of_bytes(claim.message.as_bytes()));
            let slot = claim.slot.into();
            claim.signers.iter().map(move |&member| Approval {
                message,
                slot,
                member: member.into(),
            })
        });
        Ok(Self {
            header: header.map(Base::from).collect(),
            root: import(&bytes::decode(&statement.root, "the committee's root")?),
            depth: Base::new(roster::depth(statement.members as usize) as u64),
            votes: votes.collect(),
        })
    }
}

impl ToElements<Base> for Public {
    fn to_elements(&self) -> Vec<Base> {
        let votes = (self.votes.iter())
            .flat_map(|vote| vote.message.into_iter().chain([vote.slot, vote.member]));
        self.header.iter().copied().chain(self.root).chain(votes).collect()
    }
}
