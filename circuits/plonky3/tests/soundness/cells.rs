//! Whole rows of every table, and what the constraints and buses say of them, without a proof.

use std::collections::{BTreeSet, HashMap};

use hq_columns::Columns;
use hq_plonky3::Shape;
use hq_plonky3::prover::Trace;
use hq_plonky3_air::rounds::SuiteRounds;
use hq_plonky3_air::trace::Rows;
use hq_plonky3_air::trace::inspect::{Event, inspect};
use hq_plonky3_air::{Role, Table, TableAir, chain, hash, merge, roster, statement};
use hq_statement::Profile;
use hq_suites::KoalaSuite;
use hq_suites::koala::{Digest, F, P};
use p3_field::{Field, PrimeCharacteristicRing, PrimeField32};

use super::sites::{Site, tables};

/// A bus and a message on it.
pub type Fact = (String, Vec<F>);

#[derive(Clone)]
pub struct Cells {
    pub suite: KoalaSuite,
    pub public: Digest,
    /// Facts that one more row is taken to require: in a forgery, the false ones that it is after.
    pub wanted: Vec<Fact>,
    tables: Vec<Vec<Vec<F>>>,
}

/// What one row comes to.
#[derive(Debug, Default, PartialEq)]
pub struct Verdict {
    pub broken: Vec<Site>,
    /// The messages whose count is not zero.
    pub sent: Vec<(Site, Fact, F)>,
}

pub fn signed(value: F) -> i64 {
    let value = i64::from(value.as_canonical_u32());
    if value > i64::from(P / 2) { value - i64::from(P) } else { value }
}

/// The row that the prover pads `table` with.
pub fn padding(suite: KoalaSuite, table: Table) -> Vec<F> {
    Rows::default().columns(suite, table, 0, 16).into_iter().step_by(16).collect()
}

impl Cells {
    pub fn new(suite: KoalaSuite, rows: &Rows, public: Digest) -> Self {
        fn widen<R: Columns<F>>(table: Table, rows: &[R]) -> Vec<Vec<F>> {
            let rest = F::zero_vec(table.width() - R::WIDTH);
            rows.iter().map(|row| [row.cells(), &rest].concat()).collect()
        }
        let merge = &rows.merge;
        let tables = vec![
            widen(Table::Chain, &rows.chain),
            widen(Table::Hash, &rows.hash),
            widen(Table::Wots, &rows.wots),
            widen(Table::Path, &rows.path),
            widen(Table::Bpqs, &rows.bpqs),
            widen(Table::Roster, &rows.roster),
            widen(Table::Statement, &rows.statement),
            widen(Table::Link, &merge.link),
            widen(Table::Constant, &merge.constant),
            widen(Table::Arithmetic, &merge.arithmetic),
            widen(Table::Sponge, &merge.sponge),
            widen(Table::Draw, &merge.draw),
            widen(Table::Query, &merge.query),
            widen(Table::Leaf, &merge.leaf),
            widen(Table::Branch, &merge.branch),
            widen(Table::Child, &merge.child),
            widen(Table::Inherited, &merge.inherited),
            widen(Table::Merged, &merge.merged),
        ];
        let mut cells = Self { suite, public, wanted: Vec::new(), tables };
        cells.complete();
        cells
    }

    /// Computes the cells of every permutation from its input.
    pub fn complete(&mut self) {
        let rounds = SuiteRounds::of(self.suite);
        for table in tables() {
            self.rows_mut(table).iter_mut().for_each(|row| match table {
                Table::Chain => chain::trace::complete(Columns::view_mut(row), &rounds.narrow),
                Table::Hash => hash::trace::complete(Columns::view_mut(row), &rounds.wide),
                Table::Link => merge::trace::complete_link(Columns::view_mut(row)),
                Table::Sponge => merge::trace::complete_sponge(Columns::view_mut(row)),
                Table::Branch => merge::trace::complete_branch(Columns::view_mut(row)),
                _ => {}
            });
        }
    }

    pub fn rows(&self, table: Table) -> &[Vec<F>] {
        &self.tables[table as usize]
    }

    pub fn rows_mut(&mut self, table: Table) -> &mut Vec<Vec<F>> {
        &mut self.tables[table as usize]
    }

    fn visit(&self, table: Table, at: usize, row: &[F], mut each: impl FnMut(Site, Event<'_>)) {
        let air = TableAir { suite: self.suite, table, role: Role::Verifier };
        let mut sites = Site::of(table).iter();
        inspect(air, row, at == 0, &self.public, &mut |event| {
            let site = *sites.next().expect("a name for each constraint and message");
            assert_eq!(site.is_message(), matches!(event, Event::Message { .. }), "{site:?}");
            each(site, event);
        });
        assert_eq!(sites.next(), None, "a name without a constraint or message");
    }

    /// What `row` would come to as row `at` of `table`.
    pub fn verdict(&self, table: Table, at: usize, row: &[F]) -> Verdict {
        let mut verdict = Verdict::default();
        self.visit(table, at, row, |site, event| match event {
            Event::Constraint(value) if !value.is_zero() => verdict.broken.push(site),
            Event::Message { bus, fields, count } if !count.is_zero() => {
                verdict.sent.push((site, (bus.to_owned(), fields.to_vec()), count));
            }
            _ => {}
        });
        verdict
    }

    pub fn verdicts(&self) -> impl Iterator<Item = Verdict> {
        let want =
            |fact: &Fact| (Site(Table::Child, "require what is wanted", 0), fact.clone(), F::ONE);
        let wanted = Verdict { broken: Vec::new(), sent: self.wanted.iter().map(want).collect() };
        let of_rows = tables().flat_map(move |table| {
            self.rows(table).iter().enumerate().map(move |(at, row)| self.verdict(table, at, row))
        });
        of_rows.chain([wanted])
    }

    /// The messages of one row, whatever their counts.
    pub fn messages(&self, table: Table, at: usize) -> Vec<(Site, Fact, F)> {
        let mut all = Vec::new();
        self.visit(table, at, &self.rows(table)[at], |site, event| {
            if let Event::Message { bus, fields, count } = event {
                all.push((site, (bus.to_owned(), fields.to_vec()), count));
            }
        });
        all
    }

    /// The messages that require more of a fact than is provided, or provide more than is required.
    pub fn unbalanced(&self) -> Vec<(Site, Fact)> {
        unbalanced(self.verdicts().flat_map(|verdict| verdict.sent))
    }

    /// Every broken constraint and unbalanced message.
    pub fn objections(&self) -> BTreeSet<Site> {
        let (broken, sent): (Vec<_>, Vec<_>) =
            self.verdicts().map(|verdict| (verdict.broken, verdict.sent)).unzip();
        let messages = unbalanced(sent.into_iter().flatten()).into_iter().map(|(site, _)| site);
        broken.into_iter().flatten().chain(messages).collect()
    }

    /// Sets every count that a prover may choose to what suits it best. Earlier rows go first.
    pub fn balance(&mut self) {
        let mut demand: HashMap<_, _> =
            self.wanted.iter().map(|want| (want.clone(), F::ONE)).collect();
        let mut offers = Vec::new();
        for table in tables() {
            for at in 0..self.rows(table).len() {
                uses(table, &mut self.rows_mut(table)[at]).into_iter().for_each(|n| *n = F::ZERO);
                let mut offered = Vec::new();
                for (site, fact, count) in self.messages(table, at) {
                    offered.extend((site.provides() && !site.is_exact()).then(|| fact.clone()));
                    *demand.entry(fact).or_default() += count;
                }
                offers.push((table, at, offered));
            }
        }
        for (table, at, offered) in offers {
            let counts = uses(table, &mut self.rows_mut(table)[at]).into_iter().zip(offered);
            counts.for_each(|(count, fact)| *count = demand.remove(&fact).unwrap_or_default());
        }
    }

    /// The cells, padded to the smallest shape that holds them.
    pub fn trace(&self) -> Trace {
        let needed = |table| self.rows(table).len();
        let shape = match needed(Table::Merged) {
            0 => Shape::smallest(Profile::Fast, needed).unwrap(),
            _ => Shape::smallest_merge(needed).unwrap(),
        };
        let mut trace = Trace::new(self.suite, shape, &Rows::default());
        for (part, (table, columns)) in shape.instances().iter().zip(&mut trace.instances) {
            let height = 1 << part.log_height;
            for (at, row) in self.rows(*table).iter().skip(part.start).take(height).enumerate() {
                let cells = columns[at..].iter_mut().step_by(height);
                cells.zip(row).for_each(|(cell, &value)| *cell = value);
            }
        }
        trace
    }
}

fn unbalanced(sent: impl Iterator<Item = (Site, Fact, F)>) -> Vec<(Site, Fact)> {
    let mut ledger = HashMap::<Fact, Vec<(Site, F)>>::new();
    sent.for_each(|(site, fact, count)| ledger.entry(fact).or_default().push((site, count)));
    let mut blamed = Vec::new();
    for (fact, entries) in ledger {
        let excess = signed(entries.iter().map(|&(_, count)| count).sum()).signum();
        let at_fault = entries.iter().filter(|&&(_, count)| signed(count).signum() == excess);
        blamed.extend(at_fault.map(|&(site, _)| (site, fact.clone())));
    }
    blamed
}

/// The counts that a prover may choose, in the order of their messages.
fn uses(table: Table, row: &mut [F]) -> Vec<&mut F> {
    use merge::{arithmetic, branch, constant, draw, inherited, link, merged, query, sponge};
    match table {
        Table::Chain => vec![&mut chain::Row::view_mut(row).step.uses],
        Table::Hash => vec![&mut hash::Row::view_mut(row).call.uses],
        Table::Roster => roster::Row::view_mut(row).uses.iter_mut().collect(),
        Table::Statement => vec![&mut statement::Row::view_mut(row).uses],
        Table::Link => vec![&mut link::Row::view_mut(row).call.uses],
        Table::Constant => constant::Row::view_mut(row).uses.iter_mut().collect(),
        Table::Arithmetic => {
            arithmetic::Row::view_mut(row).gates.iter_mut().map(|gate| &mut gate.uses).collect()
        }
        Table::Sponge => sponge::Row::view_mut(row).duplex.uses.iter_mut().collect(),
        Table::Draw => draw::Row::view_mut(row).uses.iter_mut().collect(),
        Table::Query => {
            let query::Row { root_uses, uses: [point, sum], .. } = Columns::view_mut(row);
            vec![root_uses, point, sum]
        }
        Table::Branch => branch::Row::view_mut(row).fork.uses.iter_mut().collect(),
        Table::Inherited => vec![&mut inherited::Row::view_mut(row).union.uses],
        Table::Merged => {
            let merged::Row { uses, scope_uses, .. } = Columns::view_mut(row);
            vec![uses, scope_uses]
        }
        Table::Wots | Table::Path | Table::Bpqs | Table::Leaf | Table::Child => vec![],
    }
}
