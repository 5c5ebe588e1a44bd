//! Merges of stand-in children, whose programs take a digest and verify nothing.

use std::collections::HashSet;
use std::sync::LazyLock;

use hq_columns::Columns;
use hq_plonky3::paths;
use hq_plonky3::prover::{Child, merge};
use hq_plonky3_air::Table;
use hq_plonky3_air::merge::program::{self, Limb, Program, Value};
use hq_plonky3_air::merge::trace::Witness;
use hq_plonky3_air::records::Records;
use hq_statement::{Statement, UncheckedClaim};
use hq_suites::KoalaSuite;
use hq_suites::koala::{Digest, F, WIDE};
use p3_field::PrimeCharacteristicRing;
use p3_matrix::Dimensions;

use crate::cells::{Cells, Fact, padding};
use crate::sites::tables;

pub const SUITE: KoalaSuite = KoalaSuite::Poseidon2;
pub const SLOT: u32 = 7;
/// The bits that each draw of [`every_op`] keeps.
pub const WIDTH: usize = 12;
/// Four leaves, of two links each.
const TREE: Dimensions = Dimensions { width: 40, height: 4 };

/// A slot, the byte that a message repeats, and its signers.
pub type ShortClaim<'a> = (u32, u8, &'a [u32]);

fn statement(votes: &[ShortClaim]) -> Statement {
    let claim = |&(slot, byte, signers): &ShortClaim| {
        let mut signers = signers.to_vec();
        signers.sort_unstable();
        UncheckedClaim { slot, message: [byte; 32].into(), signers }
    };
    let claims = votes.iter().map(claim).collect();
    Statement { suite: SUITE.into(), committee_id: [0x5c; 32], root: [1; 32], members: 64, claims }
}

pub fn flat(votes: &[ShortClaim]) -> Records {
    Records::new(&statement(votes)).unwrap()
}

/// Its records 1 and 2 are the programs of [`echo`] and [`every_op`].
pub fn merged(votes: &[ShortClaim]) -> Records {
    static PROGRAMS: LazyLock<[Digest; 2]> =
        LazyLock::new(|| [echo, every_op].map(|child| child(Records(Vec::new())).program.digest()));
    Records::merged(&statement(votes), &*PROGRAMS).unwrap()
}

fn read_digest() -> [Value; 2] {
    [5, 3].map(program::input)
}

/// Its inputs are the digest of `records`.
pub fn echo(records: Records) -> Child {
    let inputs = records.digest(SUITE.hasher()).to_vec();
    let witness = Witness { inputs, leaves: Vec::new() };
    Child { program: Program::record(read_digest), records, witness, siblings: Vec::new() }
}

/// Runs lines of every kind. Nothing reads the wires of any table's row 0, or of a sponge, a draw
/// or a query. Its inputs are a digest, and the root of a tree that it opens whole.
pub fn every_op(records: Records) -> Child {
    let program = Program::record(|| {
        let wire = |n: u32| Value::from(program::constants([n, n + 1, n + 2].map(F::from_u32)));
        (900..905).for_each(|n| _ = wire(n));
        (1..=5).for_each(|n| _ = (wire(10 * n) * wire(10 * n + 3) + wire(10 * n + 6)).wire());
        let full = wire(1) * wire(4);
        for index in [3, 1] {
            program::permute([Limb { wire: full.wire(), index }; _], [full, wire(7)], 8);
        }
        for challenge in [F::from_u32(0x15ff_ffff), F::ZERO, F::NEG_ONE] {
            program::draw(challenge.into(), WIDTH);
        }
        let (digest, root) = (read_digest(), read_digest());
        let weights: Vec<_> = (0..TREE.width as u32).map(|i| wire(100 + i * i)).collect();
        let tree = program::tree(root, 2, &weights);
        (0..TREE.height).for_each(|index| _ = program::query(tree, Value::from_usize(index)));
        digest
    });
    let leaf = |index| Vec::from_iter((1..=TREE.width).map(|i| F::from_usize(100 * index + i)));
    let leaves: Vec<_> = (0..TREE.height).map(leaf).collect();
    let rows: Vec<_> = leaves.iter().map(Vec::as_slice).collect();
    let root = paths::root(TREE, &[0, 1, 2, 3], &rows, &[]).unwrap();
    let inputs = [records.digest(SUITE.hasher()), root].concat();
    Child { program, records, witness: Witness { inputs, leaves }, siblings: vec![Vec::new()] }
}

/// What the honest prover makes of them, whether or not `own` follows.
pub fn cells(suite: KoalaSuite, own: &Records, children: &[Child]) -> Cells {
    let (rows, _) = merge::rows(suite, own, children);
    Cells::new(suite, &rows, own.digest(suite.hasher()))
}

/// One true claim, of one child that runs [`every_op`] as `change` leaves it.
pub fn one_run(change: impl FnOnce(&mut Child)) -> Cells {
    let votes = [(SLOT, 0xa1, &[1][..])];
    let mut child = every_op(flat(&votes));
    change(&mut child);
    cells(SUITE, &merged(&votes), &[child])
}

/// True claims, with rows of every sort: overlap, both kinds of child, and a slot that is dropped.
pub fn every_rule() -> Cells {
    let children = [
        every_op(flat(&[(SLOT, 0xa1, &[1, 2]), (SLOT + 256, 0xa1, &[3])])),
        echo(merged(&[(SLOT, 0xa1, &[2, 5, 31]), (SLOT + 1, 0xb2, &[0])])),
    ];
    cells(SUITE, &merged(&[(SLOT, 0xa1, &[1, 2, 5, 31])]), &children)
}

pub static HONEST: LazyLock<Cells> = LazyLock::new(|| one_run(|_| {}));

/// Every wire of [`HONEST`] and every node of its tree, among other facts.
static TRUTHS: LazyLock<HashSet<Fact>> = LazyLock::new(|| {
    let rows = tables().flat_map(|table| (0..HONEST.rows(table).len()).map(move |at| (table, at)));
    let messages = rows.flat_map(|(table, at)| HONEST.messages(table, at));
    messages.filter(|(site, ..)| site.provides()).map(|(_, fact, _)| fact).collect()
});

impl Cells {
    pub fn row<R: Columns<F>>(&mut self, table: Table, at: usize) -> &mut R {
        R::view_mut(&mut self.rows_mut(table)[at][..R::WIDTH])
    }

    /// Adds a copy of a row, or one of padding, and returns its place.
    pub fn push(&mut self, table: Table, copy_of: Option<usize>) -> usize {
        let row = copy_of.map_or_else(|| padding(SUITE, table), |at| self.rows(table)[at].clone());
        self.rows_mut(table).push(row);
        self.rows(table).len() - 1
    }

    /// Gives a forger all that is to be had honestly: every hash that it requires, and its counts.
    pub fn settled(mut self) -> Self {
        for (table, bus) in [(Table::Link, "link"), (Table::Hash, "hash")] {
            self.rows_mut(table).clear();
            let sent = self.verdicts().flat_map(|verdict| verdict.sent);
            let facts = sent.map(|(_, fact, _)| fact).filter(|fact| fact.0 == bus);
            let row =
                |(_, fields): Fact| [&fields[..WIDE], &F::zero_vec(table.width() - WIDE)].concat();
            *self.rows_mut(table) = facts.map(row).collect();
        }
        self.complete();
        self.balance();
        self
    }

    /// The messages called `name` of one row that are not true in [`HONEST`], of which there are some.
    pub fn falsehoods(&mut self, table: Table, at: usize, name: &str) -> Vec<Fact> {
        self.complete();
        let named = self.messages(table, at).into_iter().filter(|(site, ..)| site.1 == name);
        let found: Vec<_> =
            named.map(|sent| sent.1).filter(|fact| !TRUTHS.contains(fact)).collect();
        assert!(!found.is_empty(), "{table:?} {at} has no false {name}");
        found
    }

    /// A forgery of the `nth` false fact that one row offers.
    pub fn lying(mut self, table: Table, at: usize, nth: usize) -> Self {
        let name = if table == Table::Branch { "provide node" } else { "provide wire" };
        self.wanted = vec![self.falsehoods(table, at, name).swap_remove(nth)];
        self.settled()
    }
}

/// [`HONEST`], with a false wire from one changed row.
pub fn with_row<R: Columns<F>>(table: Table, at: usize, change: impl FnOnce(&mut R)) -> Cells {
    let mut cells = HONEST.clone();
    change(cells.row(table, at));
    cells.lying(table, at, 0)
}
