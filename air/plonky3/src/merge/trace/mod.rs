//! From children, and the statement that they add up to, to the rows of a merged proof.

mod lines;
mod lists;
mod run;
mod trees;

use hq_suites::koala::{F, NARROW};
use p3_field::Algebra;

pub use self::run::{Run, Witness};
pub use self::trees::Fork;
use super::{
    arithmetic, branch, child, constant, draw, inherited, leaf, link, merged, query, sponge,
};
use crate::hash;
use crate::rounds::SuiteRounds;

/// The active rows of each table, in any order but for row 0 of `child` and of `merged`.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    pub link: Vec<link::Call<F>>,
    pub constant: Vec<constant::Row<F>>,
    pub arithmetic: Vec<arithmetic::Row<F>>,
    pub sponge: Vec<sponge::Duplex<F>>,
    pub draw: Vec<draw::Row<F>>,
    pub query: Vec<query::Row<F>>,
    pub leaf: Vec<leaf::Row<F>>,
    pub branch: Vec<branch::Fork<F>>,
    pub child: Vec<child::Row<F>>,
    pub inherited: Vec<inherited::Row<F>>,
    pub merged: Vec<merged::Row<F>>,
}

impl crate::trace::Rows {
    /// Joins the rows of each child's run, in order, with those of the lists.
    pub fn merging(runs: Vec<Rows>, (mut merge, hash): (Rows, Vec<hash::Call<F>>)) -> Self {
        for run in runs {
            merge.link.extend(run.link);
            merge.constant.extend(run.constant);
            merge.arithmetic.extend(run.arithmetic);
            merge.sponge.extend(run.sponge);
            merge.draw.extend(run.draw);
            merge.query.extend(run.query);
            merge.leaf.extend(run.leaf);
            merge.branch.extend(run.branch);
            merge.child.extend(run.child);
        }
        merge.child.reverse();
        Self { hash, merge, ..Self::default() }
    }
}

/// Computes the checkpoints of a link row, or of one in each vector lane.
pub fn complete_link<R: Algebra<F> + Copy>(row: &mut link::Row<R>) {
    SuiteRounds::of(super::PROOF_SUITE).wide.record(row.call.input, &mut row.checkpoints);
}

pub fn complete_sponge<R: Algebra<F> + Copy>(row: &mut sponge::Row<R>) {
    narrow(row.duplex.input(), &mut row.checkpoints);
}

pub fn complete_branch<R: Algebra<F> + Copy>(row: &mut branch::Row<R>) {
    narrow(row.fork.children, &mut row.checkpoints);
}

fn narrow<R: Algebra<F> + Copy>(input: [R; NARROW], checkpoints: &mut [R]) {
    SuiteRounds::of(super::PROOF_SUITE).narrow.record(input, checkpoints);
}
