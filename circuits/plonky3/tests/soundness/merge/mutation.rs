//! No constraint or message of the merge tables can be deleted unnoticed, as for
//! [the flat ones](crate::mutation), which have the hash table.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use hq_columns::Columns;
use hq_plonky3_air::Table;
use hq_plonky3_air::merge::sponge::Duplex;
use hq_plonky3_air::merge::{PROOF_SUITE, branch, inherited, leaf, link, merged};
use hq_plonky3_air::rounds::{NARROW_CHECKPOINTS, SuiteRounds, WIDE_CHECKPOINTS};
use hq_plonky3_air::trace::{Rows, bits};
use hq_suites::koala::{Digest, F};
use p3_field::PrimeCharacteristicRing;
use rayon::prelude::*;

use super::scene::{HONEST, SUITE, every_rule};
use super::{lines, lists, trees};
use crate::cells::{Cells, padding};
use crate::forger::bent;
use crate::mutation::only;
use crate::sites::Site;

/// Each wrong round changes what its row says, and one constraint alone objects.
fn needed_for_the_permutations() -> Vec<Site> {
    let rounds = SuiteRounds::of(PROOF_SUITE);
    let site = |table: Table, at: usize| {
        let mut cells = HONEST.clone();
        let checkpoints = match table {
            Table::Link => bent(&rounds.wide, cells.row::<link::Call<F>>(table, 0).input, at).1,
            Table::Sponge => bent(&rounds.narrow, cells.row::<Duplex<F>>(table, 0).input(), at).1,
            _ => bent(&rounds.narrow, cells.row::<branch::Fork<F>>(table, 0).children, at).1,
        };
        let first = table.width() - checkpoints.len();
        cells.rows_mut(table)[0][first..].copy_from_slice(&checkpoints);
        assert_ne!(cells.messages(table, 0), HONEST.messages(table, 0));
        only(cells.verdict(table, 0, &cells.rows(table)[0]).broken, (table, at))
    };
    let narrow = [Table::Sponge, Table::Branch].map(|table| (table, NARROW_CHECKPOINTS));
    let tables = narrow.into_iter().chain([(Table::Link, WIDE_CHECKPOINTS)]);
    tables.flat_map(|(table, count)| (0..count).map(move |at| site(table, at))).collect()
}

/// Without a message that provides, or either side of an exact bus, honest rows no longer balance.
fn needed_by_honest_rows() -> Vec<Site> {
    let mut cells = every_rule();
    // Every wire that nothing reads gets a reader.
    for table in Table::MERGE {
        let messages = cells.messages(table, 0).into_iter();
        let unread =
            messages.filter(|(site, _, count)| site.1 == "provide wire" && *count == F::ZERO);
        cells.wanted.extend(unread.map(|(_, fact, _)| fact));
    }
    let cells = cells.settled();
    assert_eq!(cells.objections(), [].into());
    let sites = cells.verdicts().flat_map(|verdict| verdict.sent).map(|(site, ..)| site);
    sites.filter(|site| site.provides() || site.is_exact()).collect()
}

/// The guards. Each has a row that breaks no other constraint.
fn guards() -> Vec<Site> {
    fn broken<R: Columns<F>>(table: Table, at: usize, change: impl FnOnce(&mut R)) -> Site {
        let mut row = padding(SUITE, table);
        change(R::view_mut(&mut row[..R::WIDTH]));
        let cells = Cells::new(SUITE, &Rows::default(), Digest::default());
        only(cells.verdict(table, at, &row).broken, table)
    }
    let (one, minus) = (F::ONE, F::NEG_ONE);
    let leaf = |change: &dyn Fn(&mut leaf::Row<F>)| broken(Table::Leaf, 1, change);
    let child = |change: &dyn Fn(&mut inherited::Row<F>)| broken(Table::Inherited, 1, change);
    let own = |at, change: &dyn Fn(&mut merged::Row<F>)| broken(Table::Merged, at, change);
    vec![
        broken(Table::Sponge, 1, |row: &mut Duplex<F>| {
            row.line.active = F::TWO;
            row.sources.iter_mut().for_each(|source| source.taken = bits(0b11));
        }),
        leaf(&|row| (row.starts, row.continues) = (minus, one)),
        leaf(&|row| (row.starts, row.continues) = (one, one)),
        child(&|row| (row.signer, row.kept, row.union.own) = (minus, one, bits(1))),
        child(&|row| (row.run, row.kept) = (minus, one)),
        child(&|row| (row.run, row.kept) = (one, one)),
        child(&|row| row.entry.continues = minus),
        child(&|row| row.union.joins = minus),
        own(1, &|row| (row.premise, row.run) = (one, one)),
        own(1, &|row| (row.premise, row.run) = (minus, one)),
        own(1, &|row| row.entry.continues = minus),
        own(0, &|_| {}),
    ]
}

#[test]
fn every_constraint_and_message_is_needed() {
    // Its rows are made on the thread pool, which must not be waiting for them.
    LazyLock::force(&HONEST);
    let forgers: [fn() -> Vec<Cells>; _] =
        [lines::forgeries, trees::forgeries, lists::forgeries, lists::with_made_up_digests];
    let forged = forgers.into_par_iter().enumerate().flat_map_iter(|(group, forgeries)| {
        let numbered = forgeries().into_iter().enumerate();
        numbered.map(move |(index, cells)| only(cells.objections(), (group, index)))
    });
    let groups =
        [forged.collect(), needed_for_the_permutations(), needed_by_honest_rows(), guards()];
    let needed: BTreeSet<_> = groups.into_iter().flatten().collect();
    let all = Table::MERGE.into_iter().filter(|&table| table != Table::Hash).flat_map(Site::of);
    let survivors: Vec<_> = all.filter(|site| !needed.contains(site)).collect();
    assert!(survivors.is_empty(), "nothing notices the loss of {survivors:?}");
}
