//! The free cells of Plonky3's tables.

use hq_columns::Columns;
use hq_plonky3_air::{Table, bpqs, chain, hash, path, roster, statement, wots};
use hq_soundness::adapter::Probe;
use hq_suites::koala::F;
use hq_suites::koala::encoding::CHAINS;
use p3_field::Field;

use super::cells::{Cells, padding};
use super::merge;

/// Each is harmless because no message with a count, and so no fact, depends on it.
fn free_in_an_active_row(table: Table, at: usize, row: &[F]) -> Vec<bool> {
    let mut free = vec![false; row.len()];
    match table {
        // Zero has no inverse, and the carry is 1 whatever stands for it.
        Table::Chain => {
            let step = chain::Row::view(row).step;
            chain::Row::view_mut(&mut free).step.wrap_distance_inverse = step.tweak[0] == step.wrap;
        }
        // A BPQS key's slot is in the tweaks that the BPQS table names.
        Table::Wots => {
            wots::Row::view_mut(&mut free).vote.slot = [wots::Row::view(row).bpqs.is_one(); 2];
        }
        // These two rules hash no node, and only a certificate reads `right`.
        Table::Bpqs => {
            let (is, free) = (bpqs::Row::view(row).is, bpqs::Row::view_mut(&mut free));
            free.spill = is.last.is_one() || is.certify.is_one();
            (free.left, free.right) = ([free.spill; _], [is.last.is_one(); _]);
        }
        // Only a signer's record has a member.
        Table::Statement => {
            let unread = statement::Row::view(row).signer.is_zero();
            statement::Row::view_mut(&mut free).member.cells_mut().fill(unread);
        }
        Table::Hash | Table::Path | Table::Roster => {}
        _ => merge::free_cells::in_an_active_row(table, at, row, &mut free),
    }
    free
}

/// A padding row sends nothing, so all that matters is that it stays one.
fn free_in_padding(table: Table) -> Vec<bool> {
    // The permutations are constrained in every row.
    let mut free = vec![!matches!(table, Table::Chain | Table::Hash); table.width()];
    match table {
        Table::Chain => chain::Row::view_mut(&mut free).step.wrap_distance_inverse = true,
        Table::Hash => hash::Row::view_mut(&mut free).call.tail = true,
        Table::Wots => {
            let free = wots::Row::view_mut(&mut free);
            (free.xmss, free.bpqs, free.context.carried) = (false, false, false);
            free.carried.fill(false);
            free.digit_bits[..CHAINS].fill([false; 3]);
        }
        Table::Path => path::Row::view_mut(&mut free).active = false,
        Table::Bpqs => bpqs::Row::view_mut(&mut free).is.cells_mut().fill(false),
        Table::Roster => {
            let free = roster::Row::view_mut(&mut free);
            (free.active, free.uses) = (false, [false; 2]);
        }
        Table::Statement => {
            let free = statement::Row::view_mut(&mut free);
            (free.active, free.continues, free.signer, free.uses) = (false, false, false, false);
        }
        _ => merge::free_cells::in_padding(table, &mut free),
    }
    free
}

/// The table's rows, and one of padding.
pub fn probes(cells: &Cells, table: Table) -> Vec<Probe<Cells>> {
    let (rows, padding) = (cells.rows(table), padding(cells.suite, table));
    assert_eq!(cells.verdict(table, rows.len(), &padding).sent, []);
    let active =
        rows.iter().enumerate().map(|(at, row)| (row, free_in_an_active_row(table, at, row)));
    let probe = |(at, (row, free)): (usize, (&Vec<F>, Vec<bool>))| {
        let is_routine =
            matches!(table, Table::Chain | Table::Hash | Table::Link) && !free.contains(&true);
        Probe { place: (table, at), row: row.clone(), free, is_routine }
    };
    active.chain([(&padding, free_in_padding(table))]).enumerate().map(probe).collect()
}
