//! Writes rows in column order, computing the permutations' cells in vector lanes on the way.

use hq_columns::Columns;
use hq_suites::KoalaSuite;
use hq_suites::koala::{F, Packed};
use p3_field::{PackedValue, PrimeCharacteristicRing};
use rayon::prelude::*;

use super::Rows;
use crate::rounds::SuiteRounds;
use crate::{Table, chain, hash, merge, wots};

const ROWS_PER_TASK: usize = 1 << 11;
/// Rows written to one column at a time. Columns lie a power of two apart, so they share cache
/// sets, and single vectors would evict each other.
const ROWS_PER_TILE: usize = 1 << 7;

impl Rows {
    /// The `height` rows of `table` from `start` on, padded, one column after another. The height
    /// is a power of two, and at least 16.
    pub fn columns(&self, suite: KoalaSuite, table: Table, start: usize, height: usize) -> Vec<F> {
        let rounds = SuiteRounds::of(suite);
        let out = Writer { start, height, width: table.width() };
        match table {
            Table::Chain => out.write(&self.chain, Columns::zeroed(), |row| {
                chain::trace::complete(Columns::view_mut(row), &rounds.narrow);
            }),
            Table::Hash => out.write(&self.hash, Columns::zeroed(), |row| {
                hash::trace::complete(Columns::view_mut(row), &rounds.wide);
            }),
            Table::Wots => out.write(&self.wots, wots::trace::padding(), |_| {}),
            Table::Path => out.write(&self.path, Columns::zeroed(), |_| {}),
            Table::Bpqs => out.write(&self.bpqs, Columns::zeroed(), |_| {}),
            Table::Roster => out.write(&self.roster, Columns::zeroed(), |_| {}),
            Table::Statement => out.write(&self.statement, Columns::zeroed(), |_| {}),
            Table::Link => out.write(&self.merge.link, Columns::zeroed(), |row| {
                merge::trace::complete_link(Columns::view_mut(row));
            }),
            Table::Constant => out.write(&self.merge.constant, Columns::zeroed(), |_| {}),
            Table::Arithmetic => out.write(&self.merge.arithmetic, Columns::zeroed(), |_| {}),
            Table::Sponge => out.write(&self.merge.sponge, Columns::zeroed(), |row| {
                merge::trace::complete_sponge(Columns::view_mut(row));
            }),
            Table::Draw => out.write(&self.merge.draw, merge::draw::padding(), |_| {}),
            Table::Query => out.write(&self.merge.query, Columns::zeroed(), |_| {}),
            Table::Leaf => out.write(&self.merge.leaf, Columns::zeroed(), |_| {}),
            Table::Branch => out.write(&self.merge.branch, Columns::zeroed(), |row| {
                merge::trace::complete_branch(Columns::view_mut(row));
            }),
            Table::Child => out.write(&self.merge.child, Columns::zeroed(), |_| {}),
            Table::Inherited => out.write(&self.merge.inherited, Columns::zeroed(), |_| {}),
            Table::Merged => out.write(&self.merge.merged, Columns::zeroed(), |_| {}),
        }
    }
}

struct Writer {
    start: usize,
    height: usize,
    width: usize,
}

impl Writer {
    /// Each seed is the first cells of a row, and `complete` computes the rest.
    fn write<S: Columns<F> + Sync>(
        &self,
        seeds: &[S],
        padding: S,
        complete: impl Fn(&mut [Packed]) + Sync,
    ) -> Vec<F> {
        let (task_rows, tile_rows) =
            (ROWS_PER_TASK.min(self.height), ROWS_PER_TILE.min(self.height));
        let mut cells = F::zero_vec(self.width * self.height);
        let mut tasks: Vec<Vec<&mut [F]>> = (0..self.height / task_rows).map(|_| vec![]).collect();
        for column in cells.chunks_exact_mut(self.height) {
            let pieces = column.chunks_exact_mut(task_rows);
            tasks.iter_mut().zip(pieces).for_each(|(task, piece)| task.push(piece));
        }
        tasks.into_par_iter().enumerate().for_each(|(task, mut columns)| {
            let mut tile = Packed::zero_vec(self.width * tile_rows / Packed::WIDTH);
            for offset in (0..task_rows).step_by(tile_rows) {
                for (pack, row) in tile.chunks_exact_mut(self.width).enumerate() {
                    let first = self.start + task * task_rows + offset + pack * Packed::WIDTH;
                    for lane in 0..Packed::WIDTH {
                        let seed = seeds.get(first + lane).unwrap_or(&padding).cells();
                        row.iter_mut().zip(seed).for_each(|(to, &x)| to.as_slice_mut()[lane] = x);
                    }
                    complete(row);
                }
                for (index, column) in columns.iter_mut().enumerate() {
                    let packs = Packed::pack_slice_mut(&mut column[offset..offset + tile_rows]);
                    let values = tile[index..].iter().step_by(self.width);
                    packs.iter_mut().zip(values).for_each(|(to, &value)| *to = value);
                }
            }
        });
        cells
    }
}
