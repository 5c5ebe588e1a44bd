//! Derives the hash table, the spills and the records' counts from what the other rows require.
//!
//! The requirements are read off the constraints themselves, so the two cannot drift apart.

use std::collections::HashMap;

use hq_columns::Columns;
use hq_suites::KoalaSuite;
use hq_suites::koala::encoding::HASH_LEN;
use hq_suites::koala::wots::{CAPACITY, LEAF_BLOCKS};
use hq_suites::koala::{DIGEST_LEN, Digest, F, WIDE, concat};
use p3_field::{Field, PrimeCharacteristicRing};
use rayon::prelude::*;

use super::Rows;
use super::inspect::{Event, inspect};
use crate::bus::{Fact, Hash, RECORD_LEN, Record};
use crate::hash::Call;
use crate::{Role, Table, TableAir, records};

const CELLS_PER_TASK: usize = 1 << 13;

#[derive(Default)]
struct Needs {
    calls: Vec<Call<F>>,
    records: Vec<([F; RECORD_LEN + 1], F)>,
}

impl Rows {
    pub fn settle(&mut self, suite: KoalaSuite) {
        let air = |table| TableAir { suite, table, role: Role::Prover };
        let needs = [
            collect(air(Table::Wots), &mut self.wots, |row, outputs| {
                row.hash_spill.copy_from_slice(&outputs[0][HASH_LEN..CAPACITY]);
                row.leaf_spill = outputs[LEAF_BLOCKS][DIGEST_LEN];
            }),
            collect(air(Table::Path), &mut self.path, |row, outputs| {
                let levels = row.levels.iter_mut().zip(outputs);
                levels.for_each(|(level, output)| level.spill = output[DIGEST_LEN]);
            }),
            collect(air(Table::Bpqs), &mut self.bpqs, |row, out| row.spill = out[0][DIGEST_LEN]),
            collect(air(Table::Roster), &mut self.roster, |row, out| {
                row.spill = out[0][DIGEST_LEN]
            }),
            collect(air(Table::Statement), &mut self.statement, |row, outputs| {
                (row.spill, row.member.spill) = (outputs[0][DIGEST_LEN], outputs[1][DIGEST_LEN]);
            }),
        ];
        let needs = || needs.iter().flatten();

        self.hash = Vec::with_capacity(needs().map(|part| part.calls.len()).sum());
        needs().for_each(|part| self.hash.extend_from_slice(&part.calls));

        let mut counts = HashMap::<&[F], F>::new();
        for (record, count) in needs().flat_map(|part| &part.records) {
            *counts.entry(record).or_default() += *count;
        }
        let mut take = |record: &Record<F>| counts.get_mut(record.cells()).map(std::mem::take);
        for row in &mut self.statement {
            row.uses = take(&row.record).unwrap_or_default();
        }
        for row in &mut self.roster {
            for (side, (child, uses)) in row.children.iter().zip(&mut row.uses).enumerate() {
                let index = row.index.double() + F::from_usize(side);
                *uses = take(&records::node(row.depth + F::ONE, index, child)).unwrap_or_default();
            }
        }
    }
}

/// Gathers the rows' needs, and hands each row the outputs of all the hashes that it names.
fn collect<R: Columns<F> + Send>(
    air: TableAir,
    rows: &mut [R],
    set_spills: impl Fn(&mut R, &[[F; WIDE]]) + Sync,
) -> Vec<Needs> {
    let task = |rows: &mut [R]| {
        let (mut needs, mut states) = (Needs::default(), Vec::new());
        for row in rows.iter() {
            inspect(air, row.cells(), false, &Digest::default(), &mut |event| match event {
                Event::Message { bus, fields, count } if bus == Hash::<F>::BUS => {
                    let &Hash { input, tail, .. } = Hash::view(fields);
                    states.push(input);
                    needs.calls.extend((!count.is_zero()).then_some(Call {
                        input,
                        tail,
                        uses: count,
                    }));
                }
                Event::Message { bus, fields, count }
                    if bus == Record::<F>::BUS && count.is_one() =>
                {
                    needs.records.push((concat(&[fields]), count));
                }
                _ => {}
            });
        }
        air.suite.hasher().wide.permute_each(&mut states);
        let outputs = states.chunks_exact(states.len() / rows.len());
        rows.iter_mut().zip(outputs).for_each(|(row, outputs)| set_spills(row, outputs));
        needs
    };
    rows.par_chunks_mut(CELLS_PER_TASK / R::WIDTH).map(task).collect()
}
