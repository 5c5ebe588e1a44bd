//! A statement with a trace that may or may not prove it.

use std::collections::{BTreeSet, HashMap};

use hq_binary::{Circuit, Shape};
use hq_binary_air::boundary::Boundary;
use hq_binary_air::bus::Fact;
use hq_binary_air::form::Cell;
use hq_binary_air::layout::TableId;
use hq_binary_air::signature::layer::{DIGEST_SLOT, slot};
use hq_binary_air::sponge::DIGEST;
use hq_binary_air::table::named;
use hq_binary_air::trace::signature::COLUMNS;
use hq_binary_air::trace::{Objection, Row, Sheet, Trace, fill_node};
use hq_binary_air::{roster, signature};
use hq_columns::Columns;
use hq_soundness::adapter::{Forged, Probe};
use hq_soundness::forgery::{Flaw, Forgery, SLOT};
use hq_soundness::honest::Signed;
use hq_statement::{Profile, Statement, UncheckedClaim};
use hq_suites::keccak::roster::Roster;
use hq_suites::keccak::sponge::lanes;
use hq_suites::keccak::{self, Key, LAYERS};
use hq_suites::{Kind, Suite};

use crate::forger::{MESSAGE, Made};

/// It has the least grinding.
pub const PROFILE: Profile = Profile::Fast;

#[derive(Clone)]
pub struct Cells {
    pub statement: Statement,
    pub trace: Trace,
}

/// That `signers`, of a committee with these `keys`, signed the forger's message at `slot`.
pub fn claim(keys: &[Key], slot: u32, signers: Vec<u32>) -> Statement {
    Statement {
        suite: Suite::Keccak,
        committee_id: [7; 32],
        root: keccak::roster::new(keys).root(),
        members: keys.len() as u32,
        claims: vec![UncheckedClaim { slot, message: MESSAGE.into(), signers }],
    }
}

/// Member i has the key of `made[i]`.
pub fn seated(made: Vec<Made>) -> Cells {
    let keys = Vec::from_iter(made.iter().map(|one| one.key));
    let statement = claim(&keys, SLOT, (0..keys.len() as u32).collect());
    Cells::seat(
        statement,
        made.into_iter().map(|one| one.row).collect(),
        &keccak::roster::new(&keys),
    )
}

/// What native verification says of the forger's signature.
pub fn is_valid(made: &Made) -> bool {
    let (statement, members) = (claim(&[made.key], SLOT, vec![0]), [(Kind::Xmss, made.key)]);
    Forgery::from(Flaw::None).holds(&statement, &members, &made.signature)
}

#[track_caller]
pub fn assert_refused(cells: Cells, objections: &str) {
    let statement = cells.statement.clone();
    Forged { statement, cells, is_true: false }.assert_refused(objections, "");
}

/// The buses would balance if a `T` lacked the field that `without` clears.
#[track_caller]
pub fn assert_refused_by_field<T: Fact<u64> + Copy>(cells: Cells, without: impl Fn(&mut T)) {
    let mut excess = HashMap::<Vec<u64>, i64>::new();
    for (bus, fields, count) in cells.trace.sent().unbalanced() {
        assert_eq!(bus, T::BUS);
        let mut fact = *T::view(fields);
        without(&mut fact);
        *excess.entry(fact.cells().into()).or_default() += count;
    }
    assert!(excess.values().all(|&count| count == 0), "{excess:?}");
    assert_refused(cells, &format!("{:?}", T::BUS));
}

impl Cells {
    pub fn of(signed: &Signed) -> Self {
        let Signed { statement, committee, .. } = signed;
        let made = hq_binary::prover::trace(statement, committee, &signed.signatures(), PROFILE);
        Self { statement: statement.clone(), trace: made.unwrap().1 }
    }

    /// Numbers and wires `signatures` as the statement wants them, and opens `tree` above them.
    pub fn seat(statement: Statement, mut signatures: Vec<Row>, tree: &Roster) -> Self {
        let boundary = Boundary::new(&statement).unwrap();
        for (number, row) in signatures.iter_mut().enumerate() {
            row.set(Cell::ROW, number as u64);
            row.set(COLUMNS.next, boundary.signed(number).next.to_bits());
        }
        let [_, height] = Shape::holding(PROFILE, boundary.rows()).unwrap().heights();
        let node = |depth, index| lanes::<DIGEST>(&tree.node(depth, index));
        let nodes = (0..height).map(|number| fill_node(&boundary, number, &node)).collect();
        Self { statement, trace: Trace { boundary, rows: [signatures, nodes] } }
    }

    /// The objections that would be left if made-up digests were real.
    pub fn objections_but_to_digests(&self) -> BTreeSet<Objection> {
        let digests = LAYERS.map(|layer| Objection::Hash { slot: slot(layer, DIGEST_SLOT) });
        &self.trace.objections() - &digests.into()
    }

    pub fn circuit(&self) -> Circuit {
        Circuit::new(Shape::holding(PROFILE, self.trace.boundary.rows()).unwrap())
    }

    pub fn row(&mut self, id: TableId, number: usize) -> &mut Row {
        &mut self.trace.rows[id as usize][number]
    }

    /// Only the children of a roster's row of padding are free. Each is a ring by itself.
    pub fn probes_of(&self, id: TableId) -> Vec<Probe<Self>> {
        let (rows, needed) =
            (&self.trace.rows[id as usize], self.trace.boundary.rows()[id as usize]);
        assert!(needed < rows.len(), "{id:?} has no padding");
        let children = named::<roster::Row<Cell>>().children;
        let probe = |number: usize| {
            let may_change = id == TableId::Roster && number == needed;
            let is_free = |cell| may_change && children.as_flattened().contains(&Cell::at(cell));
            Probe {
                place: (id, number),
                row: rows[number].cells[id.table().columns()].to_vec(),
                free: id.table().columns().map(is_free).collect(),
                is_routine: id == TableId::Signature && number < needed,
            }
        };
        let mut probes = Vec::from_iter((0..=needed).map(probe));
        if id == TableId::Signature {
            // No one cell takes a step from position 0 to 3, so each slot also gets the next step.
            let mut turned = probe(0);
            for layer in &mut signature::Row::view_mut(&mut turned.row).layers {
                layer.steps.rotate_left(1);
            }
            probes.push(Probe { is_routine: false, ..turned });
        }
        probes
    }
}
