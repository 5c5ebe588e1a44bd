//! An ordered list of distinct keys of one suite, each with a kind and a weight.

use std::collections::HashMap;

use hq_scheme::{Kind, PublicKey, Suite};
use hq_suites::CommitteeTree;

use crate::{CommitteeError, CommitteeId, CommitteeSummary, SignatureLine, UnknownSigner};

/// The most members that a committee may have.
pub const MAX_MEMBERS: usize = 1 << 20;

/// One seat of a committee.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Member {
    /// The key that signs for this seat.
    pub public_key: PublicKey,
    /// What the key is the root of.
    pub kind: Kind,
    /// At least 1.
    pub weight: u64,
    /// A label for people, which the committee id does not bind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

impl Member {
    /// A nameless member of weight 1.
    pub const fn new(public_key: PublicKey, kind: Kind) -> Self {
        Self { public_key, kind, weight: 1, name: None }
    }

    /// The same member with another weight.
    #[must_use]
    pub fn with_weight(self, weight: u64) -> Self {
        Self { weight, ..self }
    }

    /// The same member with a name.
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }
}

/// The keys that a proof speaks about. A member is a position in it, from 0.
#[derive(Clone, Debug)]
pub struct Committee {
    members: Vec<Member>,
    positions: HashMap<PublicKey, u32>,
    tree: CommitteeTree,
    summary: CommitteeSummary,
}

impl Committee {
    /// Checks the members and hashes them.
    pub fn new(suite: Suite, members: Vec<Member>) -> Result<Self, CommitteeError> {
        if members.is_empty() {
            return Err(CommitteeError::Empty);
        }
        if members.len() > MAX_MEMBERS {
            return Err(CommitteeError::TooManyMembers);
        }
        let mut positions = HashMap::with_capacity(members.len());
        for (at, member) in members.iter().enumerate() {
            if member.weight == 0 {
                return Err(CommitteeError::ZeroWeight { member: at });
            }
            // Else one signer would hold two votes.
            if let Some(first) = positions.insert(member.public_key.clone(), at as u32) {
                return Err(CommitteeError::RepeatedKey { first: first as usize, second: at });
            }
        }
        let leaves = members.iter().map(|member| (member.kind, &member.public_key));
        let tree = CommitteeTree::new(suite, leaves)
            .map_err(|(member, cause)| CommitteeError::Key { member, cause })?;
        let summary = CommitteeSummary::new(suite, tree.node(0, 0), &members);
        Ok(Self { members, positions, tree, summary })
    }

    /// The suite of every key.
    pub const fn suite(&self) -> Suite {
        self.summary.suite()
    }

    /// The members in order; never empty.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// The 32 bytes that a verifier must trust.
    pub fn id(&self) -> CommitteeId {
        self.summary.id()
    }

    /// What the id is the hash of.
    pub const fn summary(&self) -> &CommitteeSummary {
        &self.summary
    }

    /// The sum of all weights.
    pub const fn total_weight(&self) -> u128 {
        self.summary.total_weight()
    }

    /// The sum of these members' weights. A position that the committee lacks adds nothing.
    pub fn weight_of(&self, members: impl IntoIterator<Item = u32>) -> u128 {
        let seats = members.into_iter().filter_map(|at| self.members.get(at as usize));
        seats.map(|member| u128::from(member.weight)).sum()
    }

    /// The member who holds `key`.
    pub fn position(&self, key: &PublicKey) -> Option<u32> {
        self.positions.get(key).copied()
    }

    /// The member that `line` names. The signature itself is not checked.
    pub fn signer_of(&self, line: &SignatureLine) -> Result<u32, UnknownSigner> {
        let members = self.members.len();
        match (line.member, &line.public_key) {
            (None, None) => Err(UnknownSigner::Unnamed),
            (Some(member), None) if (member as usize) < members => Ok(member),
            (Some(member), None) => Err(UnknownSigner::Position { member, members }),
            (named, Some(key)) => {
                let key = PublicKey::from_bytes(self.suite(), key)?;
                let holder = self.position(&key).ok_or(UnknownSigner::Key)?;
                match named {
                    Some(member) if member != holder => {
                        Err(UnknownSigner::Disagreement { member, holder })
                    }
                    _ => Ok(holder),
                }
            }
        }
    }

    #[doc(hidden)]
    pub const fn tree(&self) -> &CommitteeTree {
        &self.tree
    }
}
