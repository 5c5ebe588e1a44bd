//! The merges that bring some proofs down to one.

use std::collections::VecDeque;

use hq_circuits::Claim;
use hq_statement::Merger;

use super::claims::union;
use super::graph::{Node, PlannedStark, Work};
use super::memory::Budget;
use crate::ProveError;

/// Adds the merges to `jobs`, and returns the root, which has the `wanted` claims of all `leaves`.
///
/// Each merge takes the oldest proofs, which keeps the tree shallow, and as many as fit.
pub fn grow<'a>(
    merger: &dyn Merger,
    jobs: &mut Vec<PlannedStark<'a>>,
    leaves: Vec<Node<'a>>,
    wanted: impl Fn(&Claim) -> bool,
    budget: Budget,
) -> Result<Node<'a>, ProveError> {
    let mut open = VecDeque::from(leaves);
    loop {
        let oldest: Vec<_> =
            open.iter().take(merger.max_children()).map(|node| node.claims(jobs)).collect();
        let to_split = oldest.iter().position(|claims| !claims.iter().all(&wanted));
        let admit = |children: &[&[Claim]]| {
            let too_large = || ProveError::Stark("no shape holds a merge of these proofs".into());
            budget.admit(merger.largest_size(children).ok_or_else(too_large)?)
        };
        let taken = match (open.len(), to_split) {
            (1, None) => return Ok(open[0]),
            (1, Some(_)) => admit(&oldest).map(|()| 0..1)?,
            (count, _) => {
                // The odd merge comes first, so that all the others are full.
                let most = (count - 2) % (merger.max_children() - 1) + 2;
                match ((2..=most).rev().find(|&n| admit(&oldest[..n]).is_ok()), to_split) {
                    (Some(children), _) => 0..children,
                    // Without its other claims it may fit.
                    (None, Some(at)) => admit(&oldest[at..=at]).map(|()| at..at + 1)?,
                    (None, None) => admit(&oldest[..2]).map(|()| 0..2)?,
                }
            }
        };
        let claims = union(oldest[taken.clone()].iter().copied().flatten().filter(|c| wanted(c)));
        jobs.push(PlannedStark { claims, work: Work::Merge(open.drain(taken).collect()) });
        open.push_back(Node::Job(jobs.len() - 1));
    }
}
