//! Forged lines. Each stand-in takes one step on pinned operands, and asserts a result that is false.
//! No run of it holds, so rows that pass for one have broken the merge.

use hq_columns::Columns;
use hq_layered::channel::{Backend, Channel};
use hq_layered::field::{Ext, F, LIMBS, Ring};
use hq_layered::recursion::{Recorder, Wire};
use hq_layered_air::TableId;
use hq_layered_air::bus::{self, Bus};
use hq_layered_air::flat::one_time::REMAINDER_WEIGHTS;
use hq_layered_air::merge::line::{Kind, Line};
use hq_layered_air::merge::position::LOW_BITS;
use hq_layered_air::merge::program::Program;
use hq_layered_air::merge::{constants, gates, link, position, split};
use hq_layered_air::proof_hash::{BLOCK_WORDS, link_words};
use hq_layered_air::word::{limbs, word};
use hq_suites::koala;
use p3_field::{Field, PrimeCharacteristicRing, TwoAdicField};

use super::scene::{self, arbitrary, assert_objections, padding, pinned};
use crate::cells::Cells;
use crate::sites::Rule;

/// What a position takes apart. Neighbouring low bits differ, and it has no high ones.
const LIMB: u32 = 0xaa_aaaa;

#[derive(Clone, Copy)]
enum Step {
    /// After so many others, so that it can take each place in its line.
    Gate(usize),
    Split(usize),
    Input,
    Constant,
    Link,
    Index,
    Point,
}

impl Step {
    const fn kind(self) -> Kind {
        match self {
            Self::Gate(_) => Kind::Gates,
            Self::Split(_) => Kind::Split,
            Self::Input => Kind::Inputs,
            Self::Constant => Kind::Constants,
            Self::Link => Kind::Link,
            Self::Index | Self::Point => Kind::Position,
        }
    }

    fn take<'a>(self, channel: &mut Channel<Recorder<'a>>, operands: [Wire<'a>; 4]) -> Wire<'a> {
        let ([a, b, c, short], backend) = (operands, &mut channel.backend);
        let other = |at: usize| a * F::from_usize(at + 2).into();
        match self {
            Self::Gate(after) => {
                (0..after).for_each(|at| _ = other(at));
                a.mul_add(b, c)
            }
            Self::Split(after) => {
                (0..after).for_each(|at| _ = backend.limbs(other(at)));
                backend.limbs(a * b)[0]
            }
            Self::Input => a,
            Self::Constant => F::from_u8(77).into(),
            Self::Link => backend.link([a, short], 0, [a, b, c]).digest[0],
            Self::Index => backend.position(F::from_u32(LIMB).into(), LOW_BITS).index,
            Self::Point => backend.position(F::from_u32(LIMB).into(), LOW_BITS).point,
        }
    }
}

/// Rows in which all is in order, but that the wire of a step's result is read as a false value.
struct Misread {
    cells: Cells,
    step: Step,
    wire: usize,
}

impl Misread {
    fn new(step: Step, claimed: Ext, others: Vec<Program>) -> Self {
        let operands = [(1, LIMBS), (2, LIMBS), (3, LIMBS), (4, 3)]
            .map(|(seed, len)| word(&arbitrary::<LIMBS>(seed)[..len]));
        let proof = Vec::from_iter(operands.into_iter().chain([claimed]).flat_map(limbs));
        let mut difference = 0;
        let mut program = scene::stand_in(&proof, |channel, _| {
            let operands = operands.map(|word| pinned(channel, word));
            let gap = step.take(channel, operands) - pinned(channel, claimed);
            channel.assert_zero(gap, "the false result");
            let Wire::At(address, _) = gap else { panic!("an input is no constant") };
            difference = address as usize;
        });
        assert_ne!(std::mem::take(&mut program.values[difference]), Ext::ZERO, "the claim is true");

        let mut cells = scene::running([vec![program], others].concat());
        let (row, offset) = owner(&mut cells, Kind::Gates, difference);
        let gate = &mut gates::Row::view_mut(row).gates[offset];
        (gate.operands[2], gate.result) = (limbs(claimed), [F::ZERO; _]);
        let wire = koala::word(gate.addresses[2]) as usize;
        Self { cells, step, wire }
    }

    fn changed(mut self, change: impl FnOnce(&mut [F], usize)) -> Self {
        let (row, offset) = owner(&mut self.cells, self.step.kind(), self.wire);
        change(row, offset);
        self
    }

    /// What the wire's owner gives it.
    fn given(&self) -> Ext {
        let sent = self.cells.verdicts().flat_map(|verdict| verdict.sent);
        let provided = sent.filter(|(site, ..)| site.1 == Rule::Provides(Bus::Wire));
        let mut wires = provided.map(|(_, (_, fields), _)| *bus::Wire::view(&fields));
        word(&wires.find(|wire| wire.address == F::from_usize(self.wire)).unwrap().value)
    }
}

/// Every table of lines starts with these columns.
pub fn line(row: &mut [F]) -> &mut Line<F> {
    Line::view_mut(&mut row[..Line::<F>::WIDTH])
}

/// The first child's row that owns `wire`, and which of its wires that is.
fn owner(cells: &mut Cells, kind: Kind, wire: usize) -> (&mut [F], usize) {
    let mut rows = cells.rows_mut(kind.table()).iter_mut();
    let found = rows.find_map(|row| {
        let offset = wire.checked_sub(koala::word(line(row).address) as usize)?;
        (offset < kind.wires()).then_some((&mut row[..], offset))
    });
    found.unwrap()
}

/// The step's row is changed, and the program asserts whatever that row then gives.
fn forged<R: Columns<F>>(step: Step, change: impl Fn(&mut R, usize)) -> Cells {
    let attempt = |claimed| {
        Misread::new(step, claimed, Vec::new())
            .changed(|row, offset| change(R::view_mut(row), offset))
    };
    attempt(attempt(Ext::NEG_ONE).given()).cells
}

fn forged_gate(after: usize, change: impl Fn(&mut gates::Gate<F>)) -> Cells {
    forged(Step::Gate(after), |row: &mut gates::Row<F>, offset| change(&mut row.gates[offset]))
}

/// The gate is off by a polynomial that is zero at all of its points, but for the `spared` one.
fn miscalculate(gate: &mut gates::Gate<F>, spared: usize) {
    let points = (-3..=4).enumerate().filter(|&(at, _)| at != spared);
    let factors = Vec::from_iter(points.map(|(_, x)| word(&[-F::from_i8(x), F::ONE])));
    // Neither half has a degree that the field would reduce.
    let [a, b] = [&factors[..4], &factors[4..]].map(|half| half.iter().copied().product::<Ext>());
    gate.result = limbs(word(&gate.result) + a * b);
    let quotient = gates::quotient(&limbs(a), &limbs(b));
    gate.quotient.iter_mut().zip(quotient).for_each(|(cell, more)| *cell += more);
}

fn misread(gate: &mut gates::Gate<F>, operand: usize) {
    gate.operands[operand][LIMBS - 1] += F::ONE;
    let [a, b, c] = &gate.operands;
    (gate.quotient, gate.result) = (gates::quotient(a, b), limbs(word(a) * word(b) + word(c)));
}

fn of_gates(after: usize) -> impl Iterator<Item = Cells> {
    let products = (0..9).map(move |spared| forged_gate(after, |gate| miscalculate(gate, spared)));
    products.chain((0..3).map(move |operand| forged_gate(after, |gate| misread(gate, operand))))
}

fn of_links() -> impl Iterator<Item = Cells> {
    let link = |change: &dyn Fn(&mut link::Row<F>)| forged(Step::Link, |row, _| change(row));
    let before = [0, LIMBS].map(|at| link(&|row| row.before[at] += F::ONE));
    let block = (0..BLOCK_WORDS).map(move |at| link(&|row| row.block[at * LIMBS] += F::ONE));
    before.into_iter().chain(block)
}

fn of_splits() -> impl Iterator<Item = Cells> {
    let change = |row: &mut split::Row<F>, offset: usize| row.limbs[offset] += F::ONE;
    (0..split::PER_LINE).map(move |after| forged(Step::Split(after), change))
}

/// Makes the points from number `first` on follow from the kept bits.
fn follow(row: &mut position::Row<F>, first: usize) {
    for at in first..LOW_BITS {
        let factor = row.kept_bits[at] * (F::two_adic_generator(at + 1) - F::ONE) + F::ONE;
        row.points[at] = at.checked_sub(1).map_or(F::ONE, |last| row.points[last]) * factor;
    }
}

/// The bits are changed, and all that is computed from them follows.
fn respelled(change: impl Fn(&mut position::Row<F>)) -> Cells {
    forged(Step::Index, |row: &mut position::Row<F>, _| {
        change(row);
        row.kept_bits = std::array::from_fn(|at| row.mask_bits[at] * row.low_bits[at]);
        follow(row, 0);
    })
}

fn of_bit(at: usize) -> [Cells; 4] {
    let ratio = |other: usize| F::from_u32(1 << other) / F::from_u32(1 << at);
    [
        respelled(|row| {
            row.high_bits[0] = F::ONE;
            row.low_bits[at] -= ratio(LOW_BITS);
        }),
        respelled(|row| {
            row.mask_bits[at ^ 1] = F::ZERO;
            row.mask_bits[at] += ratio(at ^ 1);
        }),
        forged(Step::Index, |row: &mut position::Row<F>, _| {
            row.kept_bits[at] = F::ONE - row.kept_bits[at];
            follow(row, at);
        }),
        forged(Step::Point, |row: &mut position::Row<F>, _| {
            row.points[at] = -row.points[at];
            follow(row, at + 1);
        }),
    ]
}

fn of_positions() -> impl Iterator<Item = Cells> {
    let high = REMAINDER_WEIGHTS.into_iter().enumerate().map(|(at, weight)| {
        respelled(|row| {
            row.low_bits[0] = F::ONE;
            row.high_bits[at] = -F::from_u32(weight << LOW_BITS).inverse();
        })
    });
    (0..LOW_BITS).flat_map(of_bit).chain(high).chain([
        respelled(|row| (row.low_bits, row.is_last) = ([F::ZERO; _], -row.limb)),
        respelled(|row| (row.low_bits[0], row.is_last) = (F::ONE, F::ONE)),
        respelled(|row| row.low_bits[0] = F::ONE),
        respelled(|row| (row.low_bits[0], row.limb) = (F::ONE, row.limb + F::ONE)),
        respelled(|row| row.mask_bits[1] = F::ZERO),
    ])
}

/// One more row, blank but for its place, gives the step's wire a second value.
fn owned_twice(step: Step, active: F) -> Cells {
    let claimed = match step {
        Step::Link => link_words([Ext::ZERO; 2], 0, [Ext::ZERO; _]).digest[0],
        _ => Ext::ZERO,
    };
    let Misread { mut cells, wire, .. } = Misread::new(step, claimed, Vec::new());
    let (id, address) = (step.kind().table(), F::from_usize(wire));
    let mut row = padding(id);
    *line(&mut row) = Line { active, child: F::ONE, address, ..Line::zeroed() };
    cells.rows_mut(id).push(row);
    cells
}

/// Each meets one objection.
pub fn forgeries() -> impl Iterator<Item = Cells> {
    let steps =
        [Step::Gate(0), Step::Split(0), Step::Input, Step::Constant, Step::Link, Step::Index];
    let padded = steps.into_iter().map(|step| owned_twice(step, F::ZERO));
    let gates = (0..gates::PER_LINE).flat_map(of_gates);
    gates.chain(of_links()).chain(of_splits()).chain(of_positions()).chain(padded)
}

#[test]
fn an_assertion_that_fails() {
    let program = scene::stand_in(&[F::ONE], |channel, _| _ = pinned(channel, Ext::TWO));
    assert_objections(scene::running(vec![program]), "Gates requires Wire");
}

#[test]
fn a_limb_past_the_end_of_a_short_word() {
    for spare in 3..LIMBS {
        let mut program = scene::stand_in(&[], |channel, _| _ = channel.backend.input(3));
        assert_objections(scene::running(vec![program.clone()]), "");
        let first = |kind| program.lines.iter().find(|line| line.kind == kind).unwrap().address;
        let (input, split) = (first(Kind::Inputs), first(Kind::Split));
        program.values[input] = word(&[F::ZERO, F::ONE]).exp_u64(spare as u64);
        program.values[split + spare] = Ext::ONE;
        assert_objections(scene::running(vec![program]), "Gates requires Wire");
    }
}

#[test]
fn a_line_that_is_added() {
    scene::assert_run_is_broken(owned_twice(Step::Input, F::ONE));
}

#[test]
fn a_line_that_is_changed() {
    let change = |row: &mut constants::Row<F>, offset: usize| row.values[offset] += F::ONE;
    scene::assert_run_is_broken(forged(Step::Constant, change));
}

#[test]
fn a_wire_of_another_child() {
    const WORDS: usize = 400;
    let zeros = scene::stand_in(&[], |channel, _| {
        (0..WORDS).for_each(|_| _ = channel.backend.input(LIMBS));
    });
    let Misread { cells, wire, .. } = Misread::new(Step::Gate(0), Ext::ZERO, vec![zeros]);
    assert!(wire < WORDS && cells.rows(TableId::Child).len() == 2);
    assert_objections(cells, "Gates requires Wire");
}
