//! The roster table's rows: every node above a signer, once.

use hq_statement::Statement;
use hq_suites::koala::F;
use hq_suites::koala::roster::{self, Roster};
use p3_field::PrimeCharacteristicRing;

use super::Row;

pub fn rows(statement: &Statement, tree: &Roster) -> Vec<Row<F>> {
    let mut indices: Vec<usize> = statement.signers().map(|(_, member)| member as usize).collect();
    indices.sort_unstable();
    let mut rows = Vec::new();
    for depth in (0..roster::depth(statement.members as usize)).rev() {
        indices.iter_mut().for_each(|index| *index /= 2);
        indices.dedup();
        rows.extend(indices.iter().map(|&index| Row {
            active: F::ONE,
            depth: F::from_usize(depth),
            index: F::from_usize(index),
            node: tree.node(depth, index),
            spill: F::ZERO,
            children: [0, 1].map(|side| tree.node(depth + 1, 2 * index + side)),
            uses: [F::ZERO; 2],
        }));
    }
    rows
}
