//! The free cells of the merge tables. No message with a count depends on any of them.

use hq_columns::Columns;
use hq_plonky3_air::merge::{
    arithmetic, branch, child, constant, draw, inherited, leaf, merged, query, sponge,
};
use hq_plonky3_air::{Table, records};
use hq_soundness::free_cells::assert_bound;
use hq_suites::koala::{DIGEST_LEN, F};
use p3_field::Field;

use super::scene::every_rule;
use crate::free_cells::probes;
use crate::sites::Site;

pub fn in_an_active_row(table: Table, at: usize, row: &[F], free: &mut [bool]) {
    match table {
        // Zero has no inverse.
        Table::Draw => {
            let high = &draw::Row::view(row).bits[draw::LOW_BITS..];
            draw::Row::view_mut(free).zeros_inverse = high.iter().all(F::is_one);
        }
        // A first link has no sum before it, and a later one folds no digest.
        Table::Leaf => {
            let (starts, free) = (leaf::Row::view(row).starts.is_one(), leaf::Row::view_mut(free));
            free.sum_before.fill(starts);
            free.weights[..DIGEST_LEN].fill([!starts; _]);
        }
        Table::Inherited => of_inherited(Columns::view(row), Columns::view_mut(free)),
        // Only a run has a union and reads the scope, and only row 0 provides that.
        Table::Merged => {
            let (is_premise, free) =
                (merged::Row::view(row).run.is_zero(), merged::Row::view_mut(free));
            (free.records, free.scope_uses) = (is_premise, at > 0);
            free.scope.cells_mut().fill(is_premise && at > 0);
        }
        _ => {}
    }
}

fn of_inherited(row: &inherited::Row<F>, free: &mut inherited::Row<bool>) {
    // An excuse is read only if it is used, and an inverse of zero is multiplied by zero.
    let record = &row.entry.record;
    free.excuse.slot = [row.dropped.is_zero(); 2];
    free.excuse.slot_inverses = [0, 1].map(|i| record.fields[i] == row.excuse.slot[i]);
    free.excuse.kind_inverses =
        [record.is(records::NODE) || record.is(records::TRAILER), record.is(records::PROGRAM)];
    // A premise has no signers, and a union that nothing reads no counter.
    let is_premise = (row.signer + row.run).is_zero();
    (free.union.run, free.union.own) = (is_premise, [is_premise; _]);
    free.union.records_before = row.union.joins.is_zero() && row.union.uses.is_zero();
}

/// Clears the cells of `free` that keep a row padding, or that are constrained in every row.
pub fn in_padding(table: Table, free: &mut [bool]) {
    match table {
        Table::Link => free.fill(false),
        Table::Constant => {
            let free = constant::Row::view_mut(free);
            (free.line.active, free.uses) = (false, [false; _]);
        }
        Table::Arithmetic => {
            let free = arithmetic::Row::view_mut(free);
            free.line.active = false;
            free.gates.iter_mut().for_each(|gate| gate.uses = false);
        }
        Table::Sponge => {
            let sponge::Row { duplex: free, checkpoints } = Columns::view_mut(free);
            (free.line.active, free.absorbed, free.uses) = (false, false, [false; _]);
            (free.rate, free.capacity, *checkpoints) = ([false; _], [false; _], [false; _]);
            free.sources.iter_mut().for_each(|source| source.taken.fill(false));
        }
        Table::Draw => {
            let free = draw::Row::view_mut(free);
            (free.line.active, free.zeros_inverse, free.uses) = (false, false, [false; _]);
            free.bits[draw::LOW_BITS..].fill(false);
            free.kept[1..].fill(false);
        }
        Table::Query => {
            let free = query::Row::view_mut(free);
            (free.line.active, free.root_uses, free.uses) = (false, false, [false; _]);
        }
        Table::Leaf => {
            let free = leaf::Row::view_mut(free);
            (free.starts, free.continues) = (false, false);
        }
        Table::Branch => {
            let branch::Row { fork: free, checkpoints } = Columns::view_mut(free);
            (free.active, free.uses) = (false, [false; _]);
            (free.children, *checkpoints) = ([false; _], [false; _]);
        }
        Table::Child => child::Row::view_mut(free).active = false,
        Table::Inherited => {
            let free = inherited::Row::view_mut(free);
            [free.signer, free.run, free.kept, free.dropped, free.entry.continues] = [false; _];
            (free.recount, free.excuse.kind_inverses) = ([false; _], [false; _]);
            (free.union.joins, free.union.before, free.union.uses) = (false, [false; _], false);
        }
        Table::Merged => {
            let free = merged::Row::view_mut(free);
            [free.premise, free.run, free.entry.continues, free.uses] = [false; _];
        }
        _ => unreachable!("a table of flat proofs"),
    }
}

#[test]
fn only_the_listed_cells_are_free() {
    let cells = every_rule();
    let probes = Table::MERGE.into_iter().flat_map(|table| probes(&cells, table)).collect();
    let sites = Table::MERGE.into_iter().flat_map(Site::of).copied();
    assert_bound(&cells, probes, sites.filter(|site| !site.is_message()).collect(), 13);
}
