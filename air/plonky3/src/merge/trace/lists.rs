//! The rows that hash the children's records and the proof's own, and join their signers.

use std::collections::HashMap;

use hq_columns::Columns;
use hq_suites::koala::{DIGEST_LEN, Digest, F, Hasher, WIDE};
use p3_field::{Field, PrimeCharacteristicRing, PrimeField32};
use rayon::prelude::*;

use super::Rows;
use crate::bus::{Prefix, Record};
use crate::hash;
use crate::merge::bus::Scope;
use crate::merge::entry::Entry;
use crate::merge::inherited::{self, Excuse, Union};
use crate::merge::merged;
use crate::records::{self, RUN, Records, TRAILER_COUNTS};
use crate::trace::bits;

/// A vote and a run, as their cells.
type Subject = Vec<F>;

/// The union so far: its signers, its number of records, and the row of the last one.
#[derive(Clone, Copy)]
struct Joined {
    bits: u32,
    records: usize,
    row: usize,
}

impl Rows {
    /// The rows of `own` and of the `children`, which ran these `programs`, and the hashes of both.
    /// Where `own` does not follow from them, no verifier accepts the rows.
    pub fn of_lists(
        hasher: &Hasher,
        own: &Records,
        children: &[Records],
        programs: &[Digest],
    ) -> (Self, Vec<hash::Call<F>>) {
        let lists = children.par_iter().chain([own]).map(|list| entries(hasher, list));
        let mut lists: Vec<_> = lists.collect();
        let call = |&(_, input): &(_, _)| hash::Call { input, tail: F::ZERO, uses: F::ONE };
        let calls = lists.iter().flatten().map(call).collect();

        let (mut rows, scope) = (Self::default(), scope(own));
        let last_first = lists.pop().into_iter().flatten().rev();
        rows.merged.extend(last_first.map(|(entry, _)| {
            let run = F::from_bool(entry.record.is(records::SIGNERS));
            let (premise, uses, records, scope_uses) = (F::ONE - run, F::ZERO, F::ZERO, F::ZERO);
            merged::Row { premise, run, entry, uses, records, scope, scope_uses }
        }));

        let premises = (own.0.iter().rev().enumerate()).map(|(row, record)| (record.cells(), row));
        let (premises, mut unions): (HashMap<_, _>, _) = (premises.collect(), HashMap::new());
        for (entry, _) in lists.into_iter().flatten() {
            let mut row = inherited::Row { entry, ..Columns::zeroed() };
            if records::flag(&entry.record).is_zero() {
                rows.keep_or_drop(&mut row, &premises);
            } else {
                rows.join(&mut row, &mut unions);
            }
            rows.inherited.push(row);
        }
        for program in programs {
            if let Some(&row) = premises.get(records::program(program).cells()) {
                rows.merged[row].uses += F::ONE;
            }
        }
        rows.take_unions(&unions);
        (rows, calls)
    }

    fn keep_or_drop(&mut self, row: &mut inherited::Row<F>, premises: &HashMap<&[F], usize>) {
        let mut record = row.entry.record;
        if record.is(records::TRAILER) {
            let counts = &self.merged[0].entry.record.fields[TRAILER_COUNTS..];
            for (i, field) in record.fields[TRAILER_COUNTS..][..2].iter_mut().enumerate() {
                (row.recount[i], *field) = (counts[i] - *field, counts[i]);
            }
        }
        if let Some(&own) = premises.get(record.cells()) {
            self.merged[own].uses += F::ONE;
            row.kept = F::ONE;
            return;
        }
        let (slot, inverse) =
            (self.merged[0].scope.slot, |x: F| x.try_inverse().unwrap_or_default());
        let slot_inverses = match inverse(record.fields[0] - slot[0]) {
            F::ZERO => [F::ZERO, inverse(record.fields[1] - slot[1])],
            low => [low, F::ZERO],
        };
        let is_not = |kind: u8| inverse(record.kind - F::from_u8(kind));
        let kind_inverses =
            [is_not(records::NODE) * is_not(records::TRAILER), is_not(records::PROGRAM)];
        (row.dropped, row.excuse) = (F::ONE, Excuse { slot, slot_inverses, kind_inverses });
        self.merged[0].scope_uses += F::ONE;
    }

    fn join(&mut self, row: &mut inherited::Row<F>, unions: &mut HashMap<Subject, Joined>) {
        let (vote, _, place, own) = records::run_parts(&row.entry.record);
        let (mut run, mut own) = (place.as_canonical_u32(), own.as_canonical_u32());
        row.run = F::from_bool(row.entry.record.is(records::SIGNERS));
        if row.run.is_zero() {
            (row.signer, run, own) = (F::ONE, run / RUN as u32, 1 << (run % RUN as u32));
        }
        let (run, at) = (F::from_u32(run), self.inherited.len());
        let joined = unions.entry([vote.cells(), &[run]].concat());
        let joined = joined.or_insert(Joined { bits: 0, records: 0, row: at });
        if joined.records > 0 {
            self.inherited[joined.row].union.uses = F::ONE;
        }
        row.union = Union {
            run,
            own: bits(own),
            joins: F::from_bool(joined.records > 0),
            records_before: F::from_usize(joined.records),
            before: bits(joined.bits),
            uses: F::ZERO,
        };
        *joined = Joined { bits: joined.bits | own, records: joined.records + 1, row: at };
    }

    fn take_unions(&mut self, unions: &HashMap<Subject, Joined>) {
        let mut runs = F::ZERO;
        for row in self.merged.iter_mut().filter(|row| row.run.is_one()) {
            let (vote, _, run, _) = records::run_parts(&row.entry.record);
            if let Some(joined) = unions.get(&[vote.cells(), &[run]].concat()) {
                row.records = F::from_usize(joined.records);
                self.inherited[joined.row].union.uses += F::ONE;
            }
            runs += F::ONE;
        }
        self.merged[0].scope_uses += runs;
    }
}

fn scope(own: &Records) -> Scope<F> {
    let runs = own.0.iter().filter(|record| record.is(records::SIGNERS));
    let mut slots = runs.map(|record| records::run_parts(record).0.slot);
    let slot = slots.next().unwrap_or_default();
    Scope { single: F::from_bool(slots.all(|other| other == slot)), slot }
}

/// Each record's entry, and the input of its hash.
fn entries(hasher: &Hasher, list: &Records) -> Vec<(Entry<F>, [F; WIDE])> {
    let mut before = Prefix::<F>::zeroed();
    let entry = |&record: &Record<F>| {
        let input = records::absorb_input(records::flag(&record), record.cells(), &before.digest);
        let [after @ .., spill] = hasher.wide.compress::<{ DIGEST_LEN + 1 }>(&input);
        let (continues, spill) =
            (F::from_bool(!before.length.is_zero()), spill - input[DIGEST_LEN]);
        let entry = Entry { continues, before, record, after, spill };
        before = Prefix { length: before.length + F::ONE, digest: after };
        (entry, input)
    };
    list.0.iter().map(entry).collect()
}
