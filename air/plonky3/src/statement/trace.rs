//! The statement table's rows.

use hq_columns::Columns;
use hq_suites::Kind;
use hq_suites::koala::{Digest, F, Hasher, Key};
use p3_field::PrimeCharacteristicRing;

use super::{Member, Row};
use crate::bus::Prefix;
use crate::records::{self, Records};

pub fn member(kind: Kind, key: &Key, leaf: Digest) -> Member<F> {
    Member { kind: F::from_u8(kind.code()), root: key.root, par: key.par, leaf, spill: F::ZERO }
}

/// A row for each record, the last one first. `members` has one for each signer's record.
pub fn rows(
    hasher: &Hasher,
    records: &Records,
    mut members: impl Iterator<Item = Member<F>>,
) -> Vec<Row<F>> {
    let (mut before, nobody) = (Prefix::zeroed(), Member::zeroed());
    let row = |(&record, after)| {
        let signer = records::is_signer(&record);
        let row = Row {
            active: F::ONE,
            continues: F::from_bool(before.length != F::ZERO),
            before,
            signer: F::from_bool(signer),
            record,
            uses: F::ZERO,
            after,
            spill: F::ZERO,
            member: signer.then(|| members.next()).flatten().unwrap_or(nobody),
        };
        before = Prefix { length: before.length + F::ONE, digest: after };
        row
    };
    let mut rows: Vec<_> = records.0.iter().zip(records.digests(hasher)).map(row).collect();
    rows.reverse();
    rows
}
