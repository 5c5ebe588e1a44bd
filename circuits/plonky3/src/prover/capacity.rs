//! The rows that signatures take in each table, and so the shape that holds them.

use std::collections::BTreeSet;

use hq_committee::Committee;
use hq_plonky3_air::Table;
use hq_plonky3_air::path::GROUPS;
use hq_plonky3_air::records::premises;
use hq_statement::{Capacity, Gauge, MemberSignature, NoRoom, Profile, nodes_above};
use hq_suites::Kind;
use hq_suites::koala::bpqs::{self, Step};
use hq_suites::koala::encoding::STEPS;
use hq_suites::koala::wots::LEAF_BLOCKS;
use hq_suites::koala::{roster, xmss};
use rayon::prelude::*;

use super::memory::size;
use crate::{MAX_SIGNATURES, Plonky3, Shape};

impl Capacity for Plonky3 {
    fn max_signatures(&self) -> usize {
        MAX_SIGNATURES
    }

    fn gauge<'a>(
        &self,
        committee: &'a Committee,
        signatures: &'a [MemberSignature<'a>],
        profile: Profile,
    ) -> Gauge<'a> {
        let loads = loads(committee, signatures);
        Box::new(move |run| {
            let rows = rows(committee, &signatures[run.clone()], &loads[run]);
            Shape::smallest(profile, rows).map(size).ok_or(NoRoom::Rows)
        })
    }
}

/// The rows that the gauge counts for all of `signatures`, in the order of [`Table::FLAT`].
pub fn counted_rows(committee: &Committee, signatures: &[MemberSignature<'_>]) -> Vec<usize> {
    Table::FLAT.map(rows(committee, signatures, &loads(committee, signatures))).to_vec()
}

/// What one signature is made of.
#[derive(Clone, Copy, Default)]
struct Load {
    one_time: usize,
    paths: usize,
    steps: usize,
    /// Steps that hash two nodes.
    nodes: usize,
}

fn loads(committee: &Committee, signatures: &[MemberSignature<'_>]) -> Vec<Load> {
    let load = |signature: &MemberSignature<'_>| {
        if committee.members()[signature.member as usize].kind != Kind::Bpqs {
            return Load { one_time: 1, paths: 1, ..Load::default() };
        }
        let steps = bpqs::steps(signature.bytes).unwrap_or_default();
        let count = |is: fn(&Step) -> bool| steps.iter().filter(|step| is(step)).count();
        Load {
            one_time: count(|step| !matches!(step, Step::Climb { .. } | Step::Pair { .. })),
            paths: count(|step| matches!(step, Step::Xmss { .. })),
            steps: steps.len(),
            nodes: count(|step| !matches!(step, Step::Last { .. } | Step::Certify { .. })),
        }
    };
    signatures.par_iter().with_min_len(256).map(load).collect()
}

/// The rows that a part takes in each table, found without hashing.
fn rows(
    committee: &Committee,
    signatures: &[MemberSignature<'_>],
    loads: &[Load],
) -> impl Fn(Table) -> usize + use<> {
    let sum = |of: fn(&Load) -> usize| loads.iter().map(of).sum::<usize>();
    let (one_time, paths, steps) = (sum(|l| l.one_time), sum(|l| l.paths), sum(|l| l.steps));
    let slots = signatures.iter().map(|signature| signature.about.0).collect::<BTreeSet<_>>().len();
    let records = signatures.len() + premises(slots);
    let above_signers = nodes_above(signatures, roster::depth(committee.members().len()));
    let of_signatures = one_time * (1 + LEAF_BLOCKS) + paths * xmss::HEIGHT + sum(|l| l.nodes);
    let hashes = of_signatures + above_signers + records + signatures.len();
    move |table| match table {
        Table::Chain => one_time * STEPS,
        Table::Hash => hashes,
        Table::Wots => one_time,
        Table::Path => paths * GROUPS,
        Table::Bpqs => steps,
        Table::Roster => above_signers,
        Table::Statement => records,
        _ => 0,
    }
}
