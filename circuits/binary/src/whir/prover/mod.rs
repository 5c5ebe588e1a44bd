//! WHIR's prover. It keeps the polynomial as columns of limbs, and the claims as they were made.

mod claims;
mod columns;
mod encode;
mod tree;

use hq_multilinear::multiproof::distinct;
use hq_multilinear::whir::squares;

use self::claims::{At, Claims};
use self::columns::Columns;
use self::tree::Tree;
use super::{Round, Whir};
use crate::field::{Ext, F};
use crate::hash::Digest;
use crate::polynomial::evaluate;
use crate::prover::Writer;

/// What the prover keeps of a commitment.
pub struct Committed<'a> {
    round: Round,
    columns: Columns<'a>,
    tree: Tree,
    sample: Vec<Ext>,
}

impl Whir {
    /// Answers `read_commitment`.
    pub fn commit<'a>(&self, writer: &mut Writer, cells: &'a [F]) -> Committed<'a> {
        assert_eq!(cells.len(), self.cells());
        let round = self.rounds()[0];
        Committed::new(writer, round, Columns::of_cells(cells, round.log_stripe()))
    }

    /// Answers `check`, for the polynomial's true value at `point`.
    pub fn open(&self, writer: &mut Writer, mut committed: Committed<'_>, point: &[Ext]) {
        assert_eq!(point.len(), self.variables());
        let mut claims = Claims::new(point);
        claims.add(writer, [At::Point(committed.sample.clone())]);
        for &round in &self.rounds()[1..] {
            let columns =
                Columns::of_words(&committed.fold(writer, &mut claims), round.log_stripe());
            let folded = Committed::new(writer, round, columns);
            let sample = At::Point(folded.sample.clone());
            let queried = std::mem::replace(&mut committed, folded).answer_queries(writer);
            claims.add(writer, [sample].into_iter().chain(queried));
        }

        let closing = committed.fold(writer, &mut claims);
        writer.write_many(&closing);
        let queried = committed.answer_queries(writer);
        claims.add(writer, queried);
        claims.close(writer, &closing);
    }

    /// A bound on the memory that committing and opening hold at once, besides the cells.
    pub fn prover_bytes(&self) -> usize {
        let bytes = |(round, columns): (Round, usize)| {
            let tree = (2 << round.depth()) * size_of::<Digest>();
            let encoder = encode::scratch_limbs(columns, round.log_stripe(), round.depth());
            // A padded stripe, and the fold both as words and as the next round's columns.
            let stripes = (size_of::<F>() + 2 * size_of::<Ext>()) << round.log_stripe();
            tree + encoder * size_of::<F>() + stripes
        };
        // Each claim has a few words for every stripe, and so has the closing sum.
        let claims: usize = self.rounds().iter().map(|round| round.queries + 2).sum();
        let stripes = self.rounds()[1..].iter().map(|round| 1 << round.fold).fold(8, usize::max);
        let sumcheck = 5 * (claims * stripes + (1 << self.closing_variables())) * size_of::<Ext>();
        self.trees().map(bytes).sum::<usize>() + sumcheck + 2 * self.max_proof_bytes()
    }
}

impl<'a> Committed<'a> {
    fn new(writer: &mut Writer, round: Round, columns: Columns<'a>) -> Self {
        let tree = Tree::new(encode::hash_leaves(&columns, round.depth()));
        writer.write_root(&tree.node(0, 0));
        writer.grind(round.fold_work);
        let sample = squares(writer.draw(), round.variables);
        let (low, top) = sample.split_at(round.log_stripe());
        writer.write(evaluate(&columns.at_point(low), 0, top));
        Self { round, columns, tree, sample }
    }

    /// Binds the variables that pick a stripe, and returns the one stripe that is left.
    fn fold(&self, writer: &mut Writer, claims: &mut Claims) -> Vec<Ext> {
        self.columns.fold(&claims.bind_stripes(writer, &self.columns, &self.round))
    }

    fn answer_queries(self, writer: &mut Writer) -> Vec<At> {
        let depth = self.round.depth();
        writer.grind(self.round.query_work);
        let drawn = writer.draw_indices(depth, self.round.queries);
        let indices = distinct(drawn.iter().copied());
        let leaves = encode::leaves(&self.columns, &indices);
        writer.write_multiproof(&indices, &leaves, depth, |depth, at| self.tree.node(depth, at));
        drawn.into_iter().map(At::Leaf).collect()
    }
}
