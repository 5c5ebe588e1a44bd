//! Forgeries in which a line gives a wire another value than its program does.

use hq_plonky3_air::Table;
use hq_plonky3_air::merge::draw::{self, HIGH_BITS, LOW_BITS};
use hq_plonky3_air::merge::line::{Kind, Line};
use hq_plonky3_air::merge::sponge::{Duplex, RATE};
use hq_plonky3_air::merge::{LIMBS, arithmetic, constant, query};
use hq_plonky3_air::trace::bits;
use hq_soundness::adapter::Adapter;
use hq_suites::koala::{F, P};
use p3_field::{Field, PrimeCharacteristicRing};

use super::scene::{HONEST, WIDTH, with_row};
use super::trees;
use crate::cells::Cells;

/// In the order of [`Kind::ALL`].
const TABLES: [Table; 5] =
    [Table::Constant, Table::Sponge, Table::Draw, Table::Query, Table::Arithmetic];

/// Has a copy of row 0 run another line correctly, under the same digests.
fn rewrite(cells: &mut Cells, table: Table, at: usize) {
    match table {
        Table::Constant => cells.row::<constant::Row<F>>(table, at).elements[0] += F::ONE,
        Table::Sponge => cells.row::<Duplex<F>>(table, at).absorbed -= F::ONE,
        Table::Draw => cells.row::<draw::Row<F>>(table, at).kept[WIDTH] = F::ONE,
        Table::Query => {
            let next = *cells.row::<query::Row<F>>(table, 1);
            let row = cells.row::<query::Row<F>>(table, at);
            row.operands.index_offset = next.line.at + next.operands.index_offset - row.line.at;
            *row = query::Row { line: row.line, operands: row.operands, ..next };
        }
        _ => {
            let gate = &mut cells.row::<arithmetic::Row<F>>(table, at).gates[0];
            gate.offsets.swap(0, 2);
            gate.values.swap(0, 2);
        }
    }
}

fn another_line(table: Table) -> Cells {
    let mut cells = HONEST.clone();
    rewrite(&mut cells, table, 0);
    if table == Table::Query {
        trees::fold_the_next_leaf(&mut cells);
    }
    cells.lying(table, 0, 0)
}

fn second_owner(table: Table, hidden_by_a_negative_twin: bool) -> Cells {
    let mut cells = HONEST.clone();
    let at = cells.push(table, Some(0));
    rewrite(&mut cells, table, at);
    if hidden_by_a_negative_twin {
        let twin = cells.push(table, Some(at));
        cells.row::<Line<F>>(table, twin).active = F::NEG_ONE;
    }
    cells.lying(table, at, 0)
}

fn padding_owner(table: Table, wire: usize) -> Cells {
    let mut cells = HONEST.clone();
    let at = cells.push(table, None);
    cells.lying(table, at, wire)
}

fn gates() -> impl Iterator<Item = Cells> {
    (0..15).map(|operand| {
        with_row(Table::Arithmetic, 0, |row: &mut arithmetic::Row<F>| {
            row.gates[operand / 3].values[operand % 3][0] += F::ONE;
        })
    })
}

/// Ones at two other limbs and −1 at `limb`, which name the limb that sponge row 0 or 1 takes.
const BLENDS: [(usize, [usize; 2]); LIMBS] =
    [(0, [1, 2]), (0, [0, 4]), (0, [1, 4]), (0, [2, 4]), (1, [2, 3])];

fn sponges() -> Vec<Cells> {
    let with_source = |at, source: usize, change: &dyn Fn(&mut [F; LIMBS], &mut [F; LIMBS])| {
        with_row(Table::Sponge, at, |row: &mut Duplex<F>| {
            let from = &mut row.sources[source];
            change(&mut from.taken, &mut from.value);
            row.rate[source] = from.taken.iter().zip(from.value).map(|(&a, b)| a * b).sum();
        })
    };
    let with_duplex = |change: &dyn Fn(&mut Duplex<F>)| with_row(Table::Sponge, 0, change);
    let mut all = Vec::from([0, LIMBS].map(|i| with_duplex(&|row| row.capacity[i] += F::ONE)));
    for source in 0..RATE {
        for (limb, (at, [a, b])) in BLENDS.into_iter().enumerate() {
            all.push(with_source(at, source, &|taken, _| {
                *taken = bits(1 << a | 1 << b);
                taken[limb] = F::NEG_ONE;
            }));
        }
        all.push(with_source(0, source, &|taken, _| taken[0] = F::ONE));
        all.push(with_source(0, source, &|_, value| value[3] += F::ONE));
        all.push(with_duplex(&|row| row.rate[source] += F::ONE));
    }
    all
}

/// Row 0 draws from a challenge whose low bits are ones, and row 1 from zero.
fn draws() -> Vec<Cells> {
    let with_draw = |at, change: &dyn Fn(&mut draw::Row<F>)| with_row(Table::Draw, at, change);
    let mut all = vec![
        with_draw(0, &|row| row.bits[0] = F::ZERO),
        with_draw(1, &|row| row.zeros_inverse = F::ZERO),
        with_draw(1, &|row| row.bits = bits(P)),
    ];
    all.extend((0..LOW_BITS + HIGH_BITS).map(|bit| {
        with_draw(0, &|row| {
            let cleared = if bit < WIDTH { WIDTH } else { 0 };
            row.bits[cleared] = F::ZERO;
            row.bits[bit] += F::from_u32(1 << cleared) / F::from_u32(1 << bit);
            let zeros: F = row.bits[LOW_BITS..].iter().map(|&bit| F::ONE - bit).sum();
            row.zeros_inverse = zeros.inverse();
        })
    }));
    // Two true masks less a third have the width, and rise only where the third ends.
    all.extend((0..=LOW_BITS).map(|third| {
        let pairs = (0..=LOW_BITS).filter_map(|a| Some([a, (WIDTH + third).checked_sub(a)?]));
        let mut pairs = pairs.filter(|&[a, b]| a < b && b <= LOW_BITS && a != third && b != third);
        let [a, b] = pairs.next().unwrap();
        let kept = |i| F::from_bool(i < a) + F::from_bool(i < b) - F::from_bool(i < third);
        with_draw(0, &|row| row.kept = std::array::from_fn(kept))
    }));
    all
}

pub fn forgeries() -> Vec<Cells> {
    let mut all = [gates().collect(), sponges(), draws()].concat();
    for (table, kind) in TABLES.into_iter().zip(Kind::ALL) {
        all.push(another_line(table));
        all.extend((table != Table::Sponge).then(|| second_owner(table, true)));
        all.extend((0..kind.wires()).map(|wire| padding_owner(table, wire)));
    }
    all
}

#[test]
fn a_line_added_to_the_run_or_left_out() {
    for table in [Table::Constant, Table::Sponge, Table::Draw, Table::Arithmetic] {
        let steps = ["provide step", "require step"].map(|name| format!("{table:?} {name}"));
        let added = second_owner(table, false).complaints();
        assert!(steps.iter().all(|step| added.contains(step)), "{added:?}");

        let mut cells = HONEST.clone();
        cells.rows_mut(table).remove(0);
        let objections = Vec::from_iter(cells.settled().objections().iter().map(|site| site.1));
        assert!(objections.len() == 2 && objections.iter().all(|name| name.ends_with(" step")));
    }
}
