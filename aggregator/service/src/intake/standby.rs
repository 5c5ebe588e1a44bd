//! Votes that were refused for a full share, remembered in case their claim finds its quorum.
//!
//! Without them, members whose shares have filled in a long outage could never form a quorum again,
//! since each vote alone is open. None of them has been acknowledged, so any may be forgotten.

use std::collections::{BTreeMap, HashMap};

use hq_circuits::{CommitteeId, Message};

use crate::store::votes::Ballot;

/// A member has at most one vote here, so this bounds only the very largest committees.
const MAX_VOTES: usize = 1 << 16;
/// For this long a vote gives way to none at a lower slot, which anyone could be replaying.
const GRACE_MS: i64 = 60_000;

type ClaimKey = (CommitteeId, u32, Message);

#[derive(Default)]
pub struct Standby {
    /// Each claim's signatures, by member.
    claims: HashMap<ClaimKey, BTreeMap<u32, Vec<u8>>>,
    /// Each member's vote, and the uptime at which it came.
    members: HashMap<(CommitteeId, u32), (Ballot, i64)>,
}

impl Standby {
    /// Remembers a vote in the place of its member's earlier one.
    pub fn add(&mut self, committee: CommitteeId, ballot: Ballot, signature: &[u8], uptime: i64) {
        let Ballot { slot, message, member } = ballot;
        if let Some(&(earlier, since)) = self.members.get(&(committee, member)) {
            if slot < earlier.slot && uptime - since < GRACE_MS {
                return;
            }
            self.forget(committee, earlier);
        }
        if self.members.len() == MAX_VOTES {
            *self = Self::default();
        }
        self.members.insert((committee, member), (ballot, uptime));
        self.claims.entry((committee, slot, message)).or_default().insert(member, signature.into());
    }

    pub fn signers(&self, claim: ClaimKey) -> impl Iterator<Item = u32> {
        self.claims.get(&claim).into_iter().flat_map(BTreeMap::keys).copied()
    }

    /// Removes the votes for `claim`, and gives their signatures by member.
    pub fn take(&mut self, claim @ (committee, ..): ClaimKey) -> BTreeMap<u32, Vec<u8>> {
        let votes = self.claims.remove(&claim).unwrap_or_default();
        votes.keys().for_each(|&member| _ = self.members.remove(&(committee, member)));
        votes
    }

    fn forget(&mut self, committee: CommitteeId, Ballot { slot, message, member }: Ballot) {
        let claim = (committee, slot, message);
        self.members.remove(&(committee, member));
        if let Some(votes) = self.claims.get_mut(&claim) {
            votes.remove(&member);
            if votes.is_empty() {
                self.claims.remove(&claim);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_has_one_vote_which_a_lower_slot_replaces_only_after_a_minute() {
        let (committee, message) = (CommitteeId::from([0; 32]), Message::from([1; 32]));
        let mut standby = Standby::default();
        for (slot, uptime, kept) in [(5, 0, 5), (9, 0, 9), (6, GRACE_MS - 1, 9), (6, GRACE_MS, 6)] {
            standby.add(committee, Ballot { slot, message, member: 3 }, &[7], uptime);
            assert_eq!(Vec::from_iter(standby.signers((committee, kept, message))), [3]);
            assert_eq!((standby.claims.len(), standby.members.len()), (1, 1));
        }
        assert_eq!(standby.take((committee, 6, message)), [(3, vec![7])].into());
        assert!(standby.claims.is_empty() && standby.members.is_empty());
    }
}
