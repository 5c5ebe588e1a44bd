//! The path table's rows for one walked XMSS signature.

use hq_suites::koala::{F, xmss};
use p3_field::PrimeCharacteristicRing;

use super::{GROUPS, LEVELS, Level, Row};
use crate::records;

pub fn rows(check: &xmss::XmssCheck<'_>, walk: &xmss::Walk) -> [Row<F>; GROUPS] {
    let vote = records::vote(check.slot, check.message);
    std::array::from_fn(|group| {
        let turns = records::turns(check.slot, group);
        let level = |i: usize| Level {
            tweak: [turns[i][0], turns[i][1]],
            is_right: turns[i][2],
            sibling: check.signature.path[group * LEVELS + i],
            parent: walk.nodes[group * LEVELS + i + 1],
            spill: F::ZERO,
        };
        Row {
            active: F::ONE,
            vote,
            par: check.par,
            group: F::from_usize(group),
            node: walk.nodes[group * LEVELS],
            levels: std::array::from_fn(level),
        }
    })
}
