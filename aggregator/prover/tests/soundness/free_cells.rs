//! Changing any one cell of an honest trace meets an objection, but for the cells listed here.

use std::collections::BTreeSet;

use hq_air::plonky3::columns::Columns;
use hq_air::plonky3::{Table, bpqs, chain, hash, path, roster, statement, wots};
use hq_scheme::koala::F;
use hq_scheme::koala::encoding::CHAINS;
use p3_field::{Field, PrimeCharacteristicRing};
use rayon::prelude::*;

use crate::cells::{Cells, padding};
use crate::honest::Signed;

/// Each is harmless because no message with a count, and so no fact, depends on it.
fn free_in_an_active_row(table: Table, row: &[F]) -> Vec<bool> {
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
    }
    free
}

/// The other rows balance this one's messages, so any change to them unbalances a bus.
fn check(cells: &Cells, table: Table, at: usize, row: &[F], expected: &[bool]) {
    let (honest, mut changed) = (cells.verdict(table, at, row), row.to_vec());
    assert_eq!(honest.broken, []);
    let mut is_free = |column: &usize| {
        let unnoticed = [F::ONE, F::NEG_ONE, F::GENERATOR.exp_u64(99)].into_iter().any(|by| {
            changed[*column] = row[*column] + by;
            cells.verdict(table, at, &changed) == honest
        });
        changed[*column] = row[*column];
        unnoticed
    };
    let found: BTreeSet<_> = (0..row.len()).filter(&mut is_free).collect();
    let listed = (0..row.len()).filter(|&column| expected[column]).collect();
    assert_eq!(found, listed, "the free columns of row {at} of {table:?}");
}

/// Takes every `stride`th row of the two permutation tables, and all that have a free cell.
fn change_each_cell(stride: usize) {
    for &suite in crate::PLONKY3_SUITES {
        let cells = Signed::every_rule(suite).cells();
        assert_eq!(cells.objections(), [].into());
        for table in Table::ALL {
            let (rows, padding) = (cells.rows(table), padding(suite, table));
            assert_eq!(cells.verdict(table, rows.len(), &padding).sent, []);
            check(&cells, table, rows.len(), &padding, &free_in_padding(table));
            let stride = if matches!(table, Table::Chain | Table::Hash) { stride } else { 1 };
            rows.par_iter().enumerate().for_each(|(at, row)| {
                let free = free_in_an_active_row(table, row);
                if at % stride == 0 || free.contains(&true) {
                    check(&cells, table, at, row, &free);
                }
            });
        }
    }
}

#[test]
fn only_the_listed_cells_are_free() {
    change_each_cell(13);
}

#[test]
#[ignore = "every row of the permutation tables"]
fn only_the_listed_cells_are_free_in_every_row() {
    change_each_cell(1);
}
