//! No product can go: for each, some forgery meets every other rule.

use std::collections::BTreeSet;

use hq_binary::field::F;
use hq_binary_air::form::Cell;
use hq_binary_air::signature::layer::{
    BLOCKS, DIGITS_PER_LANE, LAST_LANES, LEVEL_SLOTS, STEP_SLOTS, slot,
};
use hq_binary_air::sponge::{LANES, WORD};
use hq_binary_air::trace::signature::{COLUMNS, columns, steps};
use hq_binary_air::trace::{Objection, Row, Sheet};
use hq_columns::Columns;
use hq_soundness::adapter::{Adapter, Forged};
use hq_soundness::forgery::SLOT;
use hq_suites::keccak::sponge::RATE;
use hq_suites::keccak::{CHAIN_END, HEIGHT, LAYERS, Layer, STEPS};
use rayon::prelude::*;

use crate::cells::{Cells, is_valid, seated};
use crate::forger::{Digests, Forger, Stage, sign};
use crate::objections;

#[derive(Clone, Copy, Debug)]
enum Trick {
    /// This bit of the slot is no bit, and its neighbour makes up for that.
    Bit(usize),
    /// This cell is off by one.
    Nudge(Cell),
    /// Two digits of this lane of the digest change places.
    Digits(Layer, usize),
    /// This step leads from a chain's end back to its start, so the digits add up to 110.
    Around(Layer, usize),
    /// This step leads from a chain's end one position back, so the digits add up to 108.
    Back(Layer, usize),
}

fn tricks() -> Vec<Trick> {
    let mut tricks = Vec::from_iter((0..COLUMNS.bits.len()).map(Trick::Bit));
    for layer in LAYERS {
        let of = columns(layer);
        let mut cells =
            [&[of.key_number], &of.root[..], &of.states[BLOCKS - 2][LAST_LANES..RATE]].concat();
        cells.extend(of.states.iter().flat_map(|state| &state[RATE..LANES]));
        let side = |level: usize| (SLOT >> (layer.lowest_level() + level) & 1) as usize;
        cells.extend((0..HEIGHT).flat_map(|level| of.children[level][side(level)]));
        tricks.extend(cells.into_iter().map(Trick::Nudge));
        tricks.extend((0..WORD).map(|lane| Trick::Digits(layer, lane)));
        tricks.extend(
            (0..STEPS).flat_map(|step| [Trick::Around(layer, step), Trick::Back(layer, step)]),
        );
    }
    tricks
}

fn meddle(forger: &mut Forger, stage: Stage<'_>, trick: Trick) {
    match (stage, trick) {
        (Stage::Start, Trick::Nudge(cell)) => forger.nudge(cell),
        (Stage::Start, Trick::Bit(at)) => no_bit(forger, at),
        (Stage::Digest(at, wish), Trick::Around(layer, _)) if at == layer => wish.sum += 4,
        (Stage::Digest(at, wish), Trick::Back(layer, _)) if at == layer => wish.sum += 2,
        (Stage::Chains(at, digits, taken), Trick::Digits(layer, lane)) if at == layer => {
            let first = lane * DIGITS_PER_LANE;
            let other = (first..).find(|&other| digits[other] != digits[first]).unwrap();
            digits.swap(first, other);
            *taken = steps(digits);
        }
        (Stage::Chains(at, _, taken), Trick::Around(layer, _)) if at == layer => {
            taken.extend([CHAIN_END, 0, 1, 2].map(|position| (0, position)));
        }
        (Stage::Chains(at, _, taken), Trick::Back(layer, _)) if at == layer => {
            taken.extend([(0, 0), (0, 2)]);
            // With the low cell at 0, the position is twice the high one, and the next differs by 1.
            forger.edit(columns(layer).steps[STEPS - 2].position[1], |_, _| half(3));
        }
        _ => {}
    }
}

/// Below two equal children, a turn holds whatever its bit.
fn no_bit(forger: &mut Forger, at: usize) {
    let (neighbour, change) = if at == 0 { (1, 2) } else { (at - 1, half(1)) };
    forger.edit(COLUMNS.bits[at], move |_, bit| bit ^ change);
    forger.nudge(COLUMNS.bits[neighbour]);
    let (layer, level) = (LAYERS[at / HEIGHT], at % HEIGHT);
    let node = forger.row.table.output(slot(layer, LEVEL_SLOTS + level - 1));
    columns(layer).children[level].into_iter().for_each(|child| forger.copy(node, child));
    if at == HEIGHT {
        forger.edit(columns(layer).key_number, move |_, number| number ^ change);
    }
}

fn half(lane: u64) -> u64 {
    (F::new(lane) / F::new(2)).to_bits()
}

/// The steps of a layer may stand in any order.
fn swap_steps(row: &mut Row, layer: Layer, steps: [usize; 2]) {
    let [a, b] = steps.map(|step| columns(layer).steps[step]);
    a.cells().iter().zip(b.cells()).for_each(|(a, b)| row.cells.swap(a.index(), b.index()));
    for step in steps {
        row.hash(slot(layer, STEP_SLOTS + step));
    }
}

fn forge(trick: Trick, digests: Digests) -> Forged<Cells> {
    let mut made = sign(SLOT, digests, &mut |forger, stage| meddle(forger, stage, trick));
    match trick {
        Trick::Around(layer, step) => swap_steps(&mut made.row, layer, [STEPS - 4, step]),
        Trick::Back(layer, step) => swap_steps(&mut made.row, layer, [STEPS - 2, step]),
        _ => {}
    }
    let (is_true, cells) = (is_valid(&made), seated(vec![made]));
    Forged { statement: cells.statement.clone(), cells, is_true }
}

/// The one objection to a trick, if the digests that it makes up were real.
fn sole_objection(trick: Trick) -> Objection {
    let mut found = forge(trick, Digests::MadeUp).cells.objections_but_to_digests();
    assert_eq!(found.len(), 1, "{trick:?}: {found:?}");
    found.pop_first().unwrap()
}

/// With real digests, native verification and the verifier both refuse it.
fn assert_refused(trick: Trick) {
    let (forged, objection) = (forge(trick, Digests::Searched), sole_objection(trick));
    assert!(!forged.is_true, "{trick:?}");
    assert_eq!(forged.cells.trace.objections(), [objection].into());
    forged.assert_refused(&objections::name(objection), trick);
}

#[test]
fn each_product_alone_stops_some_forgery() {
    let stopped: BTreeSet<_> = tricks().into_par_iter().map(sole_objection).collect();
    assert_eq!(stopped, BTreeSet::from_iter(Cells::constraints()));
}

/// A low cell of 2/3 would lead straight to the chain's end.
#[test]
fn neither_cell_of_a_position_can_be_other_than_a_bit() {
    for values in [[(F::new(2) / F::new(3)).to_bits(), 0], [2, 0], [0, 2]] {
        let mut made = sign(SLOT, Digests::MadeUp, &mut |_, _| {});
        made.row.set_all(&columns(Layer::Top).steps[0].position, &values);
        let mut names = seated(vec![made]).trace.objections().into_iter().map(objections::name);
        assert!(names.any(|name| name == "step's position"), "{values:?}");
    }
}

/// The shared forgeries reach the verifier through the other products.
#[test]
fn the_verifier_refuses_a_step_backwards_and_a_bit_that_is_none() {
    let steps = LAYERS.map(|layer| [Trick::Around(layer, 0), Trick::Back(layer, STEPS - 1)]);
    steps.into_iter().flatten().chain([Trick::Bit(0), Trick::Bit(31)]).for_each(assert_refused);
}

#[test]
#[ignore = "a search and a proof for each product"]
fn the_verifier_refuses_the_forgery_of_each_product() {
    tricks().into_iter().for_each(assert_refused);
}
