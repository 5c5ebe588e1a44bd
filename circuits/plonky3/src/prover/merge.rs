//! Makes one STARK that verifies other proofs.

use hq_plonky3_air::records::Records;
use hq_plonky3_air::trace::Rows;
use hq_plonky3_air::{Table, merge};
use hq_statement::{Claim, Merger, ProofFile, ProverError, StarkError, Statement, TraceSize};
use hq_suites::KoalaSuite;
use rayon::prelude::*;
use tracing::info_span;

use super::memory::size;
use super::{Child, StarkProveError, Trace};
use crate::recursion::accepted;
use crate::{MAX_CHILDREN, MAX_RECORDS, MAX_SIGNATURES, Plonky3, Shape, record_counts, suite_of};

impl Merger for Plonky3 {
    fn max_children(&self) -> usize {
        MAX_CHILDREN
    }

    fn signatures_per_child(&self) -> usize {
        256
    }

    fn largest_size(&self, children: &[&[Claim]]) -> Option<TraceSize> {
        largest_shape(children).map(size)
    }

    fn merge(
        &self,
        statement: &Statement,
        children: &[&ProofFile],
    ) -> Result<Vec<u8>, ProverError> {
        Ok(prove(statement, children)?)
    }
}

fn prove(statement: &Statement, children: &[&ProofFile]) -> Result<Vec<u8>, StarkProveError> {
    let suite = suite_of(statement)?;
    let rows = info_span!("rows").in_scope(|| {
        let own =
            Records::merged(statement, &accepted::programs(suite)).map_err(StarkError::from)?;
        let children =
            children.par_iter().map(|proof| Child::new(&proof.statement(), proof.stark()));
        Ok::<_, StarkError>(rows(suite, &own, &children.collect::<Result<Vec<_>, _>>()?))
    });
    let (rows, failed_checks) = rows?;
    if failed_checks > 0 {
        return Err(StarkProveError::Unmergeable);
    }
    let shape =
        Shape::smallest_merge(|table| rows.len(table)).ok_or(StarkProveError::TooManyChildren)?;
    let digest = rows.merge.merged[0].entry.after;
    let trace = info_span!("columns").in_scope(|| Trace::new(suite, shape, &rows));
    drop(rows);
    trace.prove(&digest)
}

/// The rows, and how many of the programs' checks fail. Nothing else checks them before the verifier.
pub fn rows(suite: KoalaSuite, own: &Records, children: &[Child]) -> (Rows, usize) {
    let run = |(index, child): (usize, &Child)| {
        child.rows(children[..index].iter().map(|earlier| earlier.program.wires()).sum())
    };
    let (runs, failed): (Vec<_>, Vec<_>) = children.par_iter().enumerate().map(run).unzip();
    let programs: Vec<_> = runs.iter().map(|run| run.child[0].program).collect();
    let records: Vec<_> = children.iter().map(|child| child.records.clone()).collect();
    let lists = merge::trace::Rows::of_lists(suite.hasher(), own, &records, &programs);
    (Rows::merging(runs, lists), failed.iter().sum())
}

/// The largest shape that a merge of proofs with these claims can need, if one STARK holds them.
fn largest_shape(children: &[&[Claim]]) -> Option<Shape> {
    let (mut inherited, mut own) = (0, 0);
    for claims in children {
        let (flat, merged) = record_counts(claims);
        let signers: usize = claims.iter().map(|claim| claim.signers().len()).sum();
        inherited += if signers <= MAX_SIGNATURES { flat.max(merged) } else { merged };
        own += merged;
    }
    // No child needs more than twice the room of a `balanced` one.
    let fits = |shape: &Shape| {
        shape.capacity() >= 2 * children.len()
            && shape.rows(Table::Inherited) >= inherited
            && shape.rows(Table::Merged) >= own.min(MAX_RECORDS)
    };
    Shape::merges().filter(fits).min_by_key(Shape::cells)
}
