//! The rows that signatures take, one for each hash, and so the shape that holds them.

use hq_committee::Committee;
use hq_statement::{Capacity, Gauge, MemberSignature, NoRoom, Profile, nodes_above};
use hq_suites::goldilocks::roster;
use hq_winterfell_air::trace::IDLE_ROWS;
use rayon::prelude::*;

use super::flat::witness;
use super::memory::size;
use crate::{MAX_SIGNATURES, Shape, Winterfell};

impl Capacity for Winterfell {
    fn max_signatures(&self) -> usize {
        MAX_SIGNATURES
    }

    fn gauge<'a>(
        &self,
        committee: &'a Committee,
        signatures: &'a [MemberSignature<'a>],
        profile: Profile,
    ) -> Gauge<'a> {
        let rows_of = |signature: &MemberSignature<'_>| {
            let member = &committee.members()[signature.member as usize];
            witness(member, signature.bytes).map_or(0, |witness| witness.rows())
        };
        let rows: Vec<_> = signatures.par_iter().with_min_len(256).map(rows_of).collect();
        let depth = roster::depth(committee.members().len());
        let room = Shape::all(profile).last().map_or(0, Shape::rows);
        Box::new(move |run| {
            let opening = nodes_above(&signatures[run.clone()], depth);
            let needed = IDLE_ROWS + opening + rows[run].iter().sum::<usize>();
            Shape::smallest(profile, needed).map(size).ok_or(NoRoom::Hashes { needed, room })
        })
    }
}
