//! What a plan is made of.

use std::ops::Range;

use hq_circuits::Claim;

use crate::Proved;

/// One job of a plan, and the claims that its result must have.
pub struct PlannedStark<'a> {
    pub claims: Vec<Claim>,
    pub work: Work<'a>,
}

pub enum Work<'a> {
    /// A run of the plan's signatures.
    Part(Range<usize>),
    Merge(Vec<Node<'a>>),
}

/// A proof that exists already, or the result of the job with this index.
#[derive(Clone, Copy)]
pub enum Node<'a> {
    Given(&'a Proved),
    Job(usize),
}

impl<'a> Node<'a> {
    pub fn claims<'j>(self, jobs: &'j [PlannedStark<'a>]) -> &'j [Claim] {
        match self {
            Self::Given(given) => given.proof.unverified_claims(),
            Self::Job(job) => &jobs[job].claims,
        }
    }
}
