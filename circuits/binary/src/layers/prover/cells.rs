//! A layer's rounds over the permutations after the first four, on the rows' [`Form`]s.

use std::array::from_fn;

use p3_field::{PackedFieldExtension, PackedValue, PrimeCharacteristicRing};
use rayon::prelude::*;

use super::form::{Form, MIDDLE, factors};
use super::grid::{add, corner, square};
use super::state::{IN_BYTE, ROWS, Shape, Slab, State};
use super::weigh::{
    Bits, Sums, TRACKS, Table, Tracks, Unreduced, VECTORS, dot_tracks, sum_lanes, word_at,
};
use crate::field::{Ext, F, Packed, PackedExt};
use crate::layers::keccak::COLUMNS;
use crate::polynomial::{eq_range, eq_table, line};

/// The rows that are summed before the other variables' weight is applied.
const GROUP: usize = 16;
const WIDTH: usize = Packed::WIDTH;

/// Makes a row's scaled values and its linear term from the bits.
struct RowTables {
    scaled: [Vec<Table>; COLUMNS],
    linear: Vec<Table>,
}

impl RowTables {
    /// `bound` is the [`eq_table`] of the challenges so far.
    fn new(form: &Form, bound: &[PackedExt]) -> Self {
        let tables = |scale: Ext, shift: Ext| {
            let of_byte = |bound: &[PackedExt]| {
                let mut weights = [Ext::ZERO; 8];
                for (weights, &bound) in weights.chunks_exact_mut(WIDTH).zip(bound) {
                    PackedFieldExtension::<F, Ext>::to_ext_slice(&(bound * scale), weights);
                }
                Table::new(&weights)
            };
            let mut tables: Vec<_> = bound.chunks_exact(8 / WIDTH).map(of_byte).collect();
            tables[0].shift(shift);
            tables
        };
        Self {
            scaled: from_fn(|x| tables(form.scales[x], form.shifts[x])),
            linear: tables(form.linear, Ext::ZERO),
        }
    }
}

fn packed_eq_table(point: &[Ext]) -> Vec<PackedExt> {
    eq_table(point, Ext::ONE)
        .chunks_exact(WIDTH)
        .map(PackedFieldExtension::<F, Ext>::from_ext_slice)
        .collect()
}

/// The grid of the two variables after the `bound` ones.
pub fn grid_of_bits(state: &State, forms: &[Form], point: &[Ext], bound: usize) -> [Ext; 9] {
    let weights = state.shape.run_weights(point, bound + 2);
    let bound_table = packed_eq_table(&point[..bound]);
    let of_group = |(group, forms): (usize, &[Form])| {
        let tables: Vec<_> = forms.iter().map(|form| RowTables::new(form, &bound_table)).collect();
        let runs = state.slabs().par_chunks(4 << (bound - IN_BYTE)).zip(&weights);
        runs.map(|(slabs, weights)| grid_of_run(slabs, GROUP * group, &tables, weights))
            .reduce(|| [Ext::ZERO; 9], add)
    };
    forms.par_chunks(GROUP).enumerate().map(of_group).reduce(|| [Ext::ZERO; 9], add)
}

fn grid_of_run(slabs: &[Slab], first: usize, tables: &[RowTables], weights: &Tracks) -> [Ext; 9] {
    let mut products = [[Unreduced::default(); 9]; VECTORS];
    let mut middles = [[PackedExt::ZERO; 4]; VECTORS];
    let mut linear = [Sums::default(); 4];
    let mut scaled = [[[PackedExt::ZERO; VECTORS]; COLUMNS]; 4];
    for (row, tables) in (first..).zip(tables) {
        for x in 0..COLUMNS {
            for (corner, slabs) in slabs.chunks_exact(slabs.len() / 4).enumerate() {
                Sums::weigh(&tables.scaled[x], |slab| slabs[slab][row][x], &mut scaled[corner][x]);
            }
        }
        for (linear, slabs) in linear.iter_mut().zip(slabs.chunks_exact(slabs.len() / 4)) {
            linear.add_all(&tables.linear, |slab| slabs[slab][row][MIDDLE]);
        }
        for (vector, (products, middles)) in products.iter_mut().zip(&mut middles).enumerate() {
            let mut on_grid = [[[PackedExt::ZERO; 2]; 2]; 9];
            for (at, scaled) in scaled.iter().enumerate() {
                on_grid[corner(at)] = factors(from_fn(|x| scaled[x][vector]));
                middles[at] += scaled[MIDDLE][vector];
            }
            for (to, left, right) in [(2, 0, 1), (5, 3, 4), (6, 0, 3), (7, 1, 4), (8, 2, 5)] {
                on_grid[to] = from_fn(|i| from_fn(|j| on_grid[left][i][j] + on_grid[right][i][j]));
            }
            for (sum, [[a, b], [c, d]]) in products.iter_mut().zip(&on_grid) {
                *sum += a.mul_unreduced(*b) + c.mul_unreduced(*d);
            }
        }
    }
    let middles = middles.map(square);
    let mut grid = from_fn(|at| {
        let value = |vector: usize| products[vector][at].reduce() + middles[vector][at].square();
        dot_tracks(&from_fn(value), weights)
    });
    for (at, linear) in linear.iter().enumerate() {
        grid[corner(at)] += dot_tracks(&linear.tracks(), weights);
    }
    grid
}

/// A group of rows, at one value of the variables that are still free.
#[derive(Clone, Copy, Default)]
struct Cell {
    scaled: [[PackedExt; COLUMNS]; GROUP / WIDTH],
    linear: Ext,
}

impl Cell {
    fn add_row(&mut self, row: usize, scaled: [Ext; COLUMNS]) {
        for (vector, value) in self.scaled[row / WIDTH].iter_mut().zip(scaled) {
            PackedFieldExtension::<F, Ext>::add_assign_lane(vector, row % WIDTH, value);
        }
    }

    fn line(&self, other: &Self, at: Ext) -> Self {
        let between = |low: PackedExt, high: PackedExt| (low + high) * at + low;
        let scaled = from_fn(|row| from_fn(|x| between(self.scaled[row][x], other.scaled[row][x])));
        Self { scaled, linear: line(self.linear, other.linear, at) }
    }

    /// The grid of the variable that leads from this cell to `other`.
    fn grid(&self, other: &Self) -> [Ext; 3] {
        let (mut products, mut middles) = ([Unreduced::default(); 3], [PackedExt::ZERO; 3]);
        for (&low, &high) in self.scaled.iter().zip(&other.scaled) {
            for (at, scaled) in [low, high, add(low, high)].into_iter().enumerate() {
                let [[a, b], [c, d]] = factors(scaled);
                products[at] += a.mul_unreduced(b) + c.mul_unreduced(d);
                middles[at] += scaled[MIDDLE];
            }
        }
        let linear = [self.linear, other.linear, Ext::ZERO];
        from_fn(|at| sum_lanes(products[at].reduce() + middles[at].square()) + linear[at])
    }
}

/// A group's cells. Their number is even while a variable is free.
#[derive(Clone, Default)]
struct Group {
    cells: Vec<Cell>,
    /// What all further cells are.
    padding: Cell,
}

/// Its memory serves every layer.
#[derive(Default)]
pub struct Cells(Vec<Group>);

pub fn bytes(shape: Shape) -> usize {
    (shape.len() >> shape.depth) * (ROWS / GROUP) * size_of::<Cell>()
}

impl Cells {
    /// From the bits, with their first variables bound to `bound`.
    pub fn fill(&mut self, state: &State, forms: &[Form], bound: &[Ext]) {
        let (bound, per_block) = (packed_eq_table(bound), 1 << (bound.len() - IN_BYTE));
        self.0.resize(ROWS / GROUP, Group::default());
        let groups = self.0.par_iter_mut().zip(forms.par_chunks(GROUP)).enumerate();
        groups.for_each(|(group, (Group { cells, padding }, forms))| {
            let blocks = state.slabs().len() / per_block;
            *padding = Cell::default();
            cells.clear();
            cells.resize(blocks * TRACKS, Cell::default());
            let mut linear = vec![Sums::default(); blocks];
            let mut bits: Vec<[Bits; COLUMNS]> = Vec::new();
            let mut scaled = [[PackedExt::ZERO; VECTORS]; COLUMNS];
            for (at, form) in forms.iter().enumerate() {
                let (row, tables) = (GROUP * group + at, RowTables::new(form, &bound));
                bits.clear();
                bits.extend(state.slabs().iter().map(|slab| slab[row]));
                let blocks = bits.chunks_exact(per_block).zip(cells.chunks_exact_mut(TRACKS));
                for ((bits, cells), linear) in blocks.zip(&mut linear) {
                    for (x, scaled) in scaled.iter_mut().enumerate() {
                        Sums::weigh(&tables.scaled[x], |slab| bits[slab][x], scaled);
                    }
                    linear.add_all(&tables.linear, |slab| bits[slab][MIDDLE]);
                    for (track, cell) in cells.iter_mut().enumerate() {
                        cell.add_row(at, from_fn(|x| word_at(&scaled[x], track)));
                    }
                }
                padding.add_row(at, form.scaled(state.padding(row)));
                padding.linear += form.linear * state.padding(row)[MIDDLE];
            }
            for (cells, linear) in cells.chunks_exact_mut(TRACKS).zip(&linear) {
                let linear = linear.tracks();
                for (track, cell) in cells.iter_mut().enumerate() {
                    cell.linear = word_at(&linear, track);
                }
            }
        });
    }

    /// The grid of the first free variable, with `rest` for the others.
    pub fn grid(&self, rest: &[Ext]) -> [Ext; 3] {
        let weights = eq_range(rest, Ext::ONE, 0, self.0[0].cells.len() / 2);
        let of_group = |group: &Group| {
            let pairs = group.cells.as_chunks().0.iter().zip(&weights);
            let terms = pairs.map(|([low, high], &weight)| low.grid(high).map(|sum| sum * weight));
            terms.fold([Ext::ZERO; 3], add)
        };
        self.0.par_iter().map(of_group).reduce(|| [Ext::ZERO; 3], add)
    }

    pub fn bind(&mut self, challenge: Ext) {
        self.0.par_iter_mut().for_each(|Group { cells, padding }| {
            let pairs = cells.len() / 2;
            (0..pairs).for_each(|at| cells[at] = cells[2 * at].line(&cells[2 * at + 1], challenge));
            cells[pairs] = *padding;
            cells.truncate(pairs.next_multiple_of(2));
        });
    }

    /// Each row's bits at the point, once every variable is bound.
    pub fn bits(&self, forms: &[Form]) -> Vec<[Ext; COLUMNS]> {
        let of_row = |(row, form): (usize, &Form)| {
            let vectors = self.0[row / GROUP].cells[0].scaled[row % GROUP / WIDTH];
            form.unscaled(vectors.map(|vector| word_at(&[vector], row % WIDTH)))
        };
        forms.iter().enumerate().map(of_row).collect()
    }
}
