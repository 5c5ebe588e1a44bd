//! The rows of a proof. Nothing here checks a signature: a bad one gives rows that prove nothing.

mod run;

use std::collections::{BTreeMap, HashMap};

use hq_suites::goldilocks::roster::NODE_TAG;
use hq_suites::goldilocks::{DIGEST_LEN, concat};
use rayon::prelude::*;
use winter_math::FieldElement;

pub use self::run::{Run, Signature, Witness};
use super::rules::{self, Rule};
use super::{Base, Columns, Public, Row, WIDTH, bus};

/// A trace starts and ends with one.
pub const IDLE_ROWS: usize = 2;
/// Rows copied together into the columns: few enough to stay in cache.
const TILE: usize = 64;

/// By depth and index, the inner nodes above the signers' seats, and how often each child is used.
pub struct Opening(BTreeMap<(usize, usize), [u64; 2]>);

impl Opening {
    pub fn new(public: &Public) -> Self {
        let mut nodes = BTreeMap::<_, [u64; 2]>::new();
        for vote in &public.votes {
            let mut index = vote.member.as_int() as usize;
            for depth in (0..public.depth.as_int() as usize).rev() {
                let shares = nodes.entry((depth, index / 2)).or_default();
                let opened = *shares != [0, 0];
                shares[index % 2] += 1;
                if opened {
                    break;
                }
                index /= 2;
            }
        }
        Self(nodes)
    }

    /// The rows of a trace with these signatures, the idle first and last ones included.
    pub fn rows_with(&self, witnesses: &[Witness]) -> usize {
        IDLE_ROWS + self.0.len() + witnesses.iter().map(Witness::rows).sum::<usize>()
    }

    /// `node` gives the committee's tree by depth and index.
    pub fn rows(&self, node: impl Fn(usize, usize) -> [Base; DIGEST_LEN] + Sync) -> Vec<Row<Base>> {
        let row = |(&(depth, index), shares): (&(usize, usize), &[u64; 2])| {
            let mut row = Row::<Base>::zeroed();
            (row.depth, row.index) = (Base::new(depth as u64), Base::new(index as u64));
            (row.is.roster, row.shares) = (Base::ONE, shares.map(Base::new));
            let [left, right] = [0, 1].map(|side| node(depth + 1, 2 * index + side));
            row.hash.input = concat(&[&[NODE_TAG.into(), row.depth, row.index], &left, &right]);
            row.hash.fill();
            row
        };
        self.0.par_iter().map(row).collect()
    }
}

/// The rows that are not idle, in groups.
#[derive(Clone)]
pub struct Rows(pub Vec<Vec<Row<Base>>>);

impl Rows {
    /// `witnesses` follow the votes of `public`, and `opening` is the rows of its [`Opening`].
    pub fn new(public: &Public, witnesses: &[Witness], opening: Vec<Row<Base>>) -> Self {
        let run = |(vote, witness)| Run::of(vote, public.depth, witness, &mut |_| ());
        let runs = public.votes.par_iter().zip(witnesses).map(run);
        Self(runs.chain([opening]).collect())
    }

    /// The main segment, with an idle row first and idle rows up to `height`.
    pub fn columns(&self, height: usize) -> Vec<Vec<Base>> {
        let idle = idle();
        let rows: Vec<_> = self.padded(&idle).take(height).collect();
        let mut columns: Vec<_> = (0..WIDTH).map(|_| Vec::with_capacity(height)).collect();
        columns.par_chunks_mut(32).enumerate().for_each(|(group, columns)| {
            for tile in rows.chunks(TILE) {
                for (at, column) in (32 * group..).zip(columns.iter_mut()) {
                    column.extend(tile.iter().map(|row| row.cells()[at]));
                }
            }
        });
        columns
    }

    /// The rules that these rows break, each once and in order.
    pub fn broken(&self) -> Vec<Rule> {
        let (idle, mut broken) = (idle(), Vec::new());
        let count = 1 + self.0.iter().map(Vec::len).sum::<usize>();
        for (row, next) in self.padded(&idle).zip(self.padded(&idle).skip(1)).take(count) {
            rules::eval(row, next, &mut |rule, value| {
                broken.extend((value != Base::ZERO).then_some(rule));
            });
        }
        broken.sort_unstable();
        broken.dedup();
        broken
    }

    /// The kinds of the facts that are not provided as often as they are required.
    pub fn unbalanced(&self, public: &Public) -> Vec<bus::Kind> {
        let mut counts = HashMap::<_, Base>::new();
        let mut add = |count: Base, bus::Fact(kind, fields): bus::Fact<'_, Base>| {
            if count != Base::ZERO {
                let fields: Vec<_> = fields.concat().iter().map(Base::as_int).collect();
                *counts.entry((kind, fields)).or_default() += count;
            }
        };
        self.0.iter().flatten().for_each(|row| bus::facts(row, &mut add));
        bus::public_facts(public, |count, fact| add(-count, fact));
        let open = |kind: &_| counts.iter().any(|(fact, &n)| fact.0 == *kind && n != Base::ZERO);
        [bus::Kind::Chain, bus::Kind::Node, bus::Kind::Vote].into_iter().filter(open).collect()
    }

    fn padded<'a>(&'a self, idle: &'a Row<Base>) -> impl Iterator<Item = &'a Row<Base>> {
        [idle].into_iter().chain(self.0.iter().flatten()).chain(std::iter::repeat(idle))
    }
}

/// The row that a trace starts and is padded with.
pub fn idle() -> Row<Base> {
    let mut row = Row::<Base>::zeroed();
    row.is.idle = Base::ONE;
    row.hash.fill();
    row
}
