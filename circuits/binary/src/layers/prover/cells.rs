//! A layer's last rounds over the permutations, on stored field elements.

use std::array::from_fn;

use p3_field::{PackedFieldExtension, PrimeCharacteristicRing};
use rayon::prelude::*;

use super::form::{FACTORS, Form, GROUP, MIDDLE};
use super::grid::{add, add_line, rounds};
use super::state::{ROWS, Shape, State};
use super::tracks::{TRACKS, Tracks, Unreduced, WIDTH, pack, sum_lanes};
use super::weigh::{Bits, Bound, Sums, Table, add_all, weigh};
use crate::field::{Ext, F, PackedExt};
use crate::layers::keccak::COLUMNS;
use crate::polynomial::{eq_range, line};
use crate::prover::Writer;

/// Its memory serves every layer.
pub struct Cells(Vec<Group>);

struct Group {
    cells: Vec<Cell>,
    /// What all cells past those in use would be.
    padding: Cell,
}

/// A group of rows' [`Form`]s, at one value of the variables that are still free.
#[derive(Clone, Copy, Default)]
struct Cell {
    /// A vector has one column of neighbouring rows.
    scaled: [[PackedExt; COLUMNS]; GROUP / WIDTH],
    linear: Ext,
}

impl Cells {
    pub fn new(shape: Shape) -> Self {
        let cells = || vec![Cell::default(); shape.len() >> shape.depth];
        let group = |_| Group { cells: cells(), padding: Cell::default() };
        Self((0..ROWS / GROUP).into_par_iter().map(group).collect())
    }

    pub fn bytes(shape: Shape) -> usize {
        (shape.len() >> shape.depth) * (ROWS / GROUP) * size_of::<Cell>()
    }

    /// Runs the rounds of the variables from the shape's depth on. Returns each row's bits at the
    /// point that this leaves.
    pub fn finish(
        &mut self,
        writer: &mut Writer,
        state: &State,
        forms: &[Form],
        point: &mut [Ext],
    ) -> Vec<[Ext; COLUMNS]> {
        let (depth, mut len) = (state.shape.depth, self.0[0].cells.len());
        let bound = Bound::new(&point[..depth]);
        for variable in depth..point.len() {
            let before = len;
            if variable > depth {
                len = (len / 2).next_multiple_of(2);
            }
            let weights = eq_range(&point[variable + 1..], Ext::ONE, 0, len / 2);
            // A group's grid follows at once, while its cells are still in the cache.
            let of_group = |(at, group): (usize, &mut Group)| {
                if variable == depth {
                    group.fill(state, GROUP * at, &forms[GROUP * at..][..GROUP], &bound);
                } else {
                    group.bind(before, point[variable - 1]);
                }
                group.grid(&weights)
            };
            let grid =
                self.0.par_iter_mut().enumerate().map(of_group).reduce(|| [Ext::ZERO; 3], add);
            rounds(writer, &grid, &mut point[variable..][..1]);
        }
        self.0.iter_mut().for_each(|group| group.bind(len, point[point.len() - 1]));
        self.bits(forms)
    }

    #[allow(clippy::modulo_one, reason = "only some processors have one lane")]
    fn bits(&self, forms: &[Form]) -> Vec<[Ext; COLUMNS]> {
        let of_row = |(row, form): (usize, &Form)| {
            let vectors = &self.0[row / GROUP].cells[0].scaled[row % GROUP / WIDTH];
            form.unscaled(from_fn(|x| {
                PackedFieldExtension::<F, Ext>::extract(&vectors[x], row % WIDTH)
            }))
        };
        forms.iter().enumerate().map(of_row).collect()
    }
}

impl Group {
    /// One position's tables serve all the permutations while they are in the first cache.
    #[inline(never)]
    fn fill(&mut self, state: &State, first: usize, forms: &[Form], bound: &Bound) {
        let (slabs, blocks) = (state.slabs(), self.cells.len() / TRACKS);
        let per_block = bound.bytes();
        let mut bits = vec![vec![Bits::default(); slabs.len()]; WIDTH * COLUMNS];
        let mut scaled = vec![[Tracks::default(); WIDTH]; blocks];
        let mut tables = vec![Table::default(); per_block];
        let mut linear = vec![Sums::default(); blocks];
        for (vector, forms) in forms.chunks_exact(WIDTH).enumerate() {
            for (at, slab) in slabs.iter().enumerate() {
                let rows = slab[first + vector * WIDTH..][..WIDTH].as_flattened();
                bits.iter_mut().zip(rows).for_each(|(to, &bits)| to[at] = bits);
            }
            let by_block = |row: usize, x: usize| bits[row * COLUMNS + x].chunks_exact(per_block);
            for x in 0..COLUMNS {
                for (row, form) in forms.iter().enumerate() {
                    bound.set(&mut tables, form.scales[x], form.shifts[x]);
                    for (bits, scaled) in by_block(row, x).zip(&mut scaled) {
                        weigh(&tables, |slab| bits[slab], &mut scaled[row]);
                    }
                }
                for (cells, scaled) in self.cells.chunks_exact_mut(TRACKS).zip(&scaled) {
                    for (track, cell) in cells.iter_mut().enumerate() {
                        cell.scaled[vector][x] = pack(|row| scaled[row].word(track));
                    }
                }
            }
            for (row, form) in forms.iter().enumerate() {
                bound.set(&mut tables, form.linear, Ext::ZERO);
                for (bits, linear) in by_block(row, MIDDLE).zip(&mut linear) {
                    add_all(linear, &tables, |slab| bits[slab]);
                }
            }
        }
        for (cells, linear) in self.cells.chunks_exact_mut(TRACKS).zip(&linear) {
            let mut tracks = Tracks::default();
            linear.write(&mut tracks);
            (0..TRACKS).for_each(|track| cells[track].linear = tracks.word(track));
        }
        self.padding = Cell::of(forms, from_fn(|row| state.padding(first + row)));
    }

    /// The grid of the first free variable, with a weight for each pair of cells in use.
    fn grid(&self, weights: &[Ext]) -> [Ext; 3] {
        let pairs = self.cells.as_chunks().0.iter().zip(weights);
        pairs
            .map(|(pair, &weight)| Cell::grid(pair).map(|sum| sum * weight))
            .fold([Ext::ZERO; 3], add)
    }

    /// Halves the even number `len` of cells in use, and puts one of padding after them.
    fn bind(&mut self, len: usize, challenge: Ext) {
        let first = [self.cells[0], self.cells[1]];
        self.cells[0].set_between(&first, challenge);
        for pair in 1..len / 2 {
            let (bound, free) = self.cells.split_at_mut(2 * pair);
            bound[pair].set_between(&free.as_chunks().0[0], challenge);
        }
        self.cells[len / 2] = self.padding;
    }
}

impl Cell {
    fn of(forms: &[Form], bits: [[Ext; COLUMNS]; GROUP]) -> Self {
        let rows: [_; GROUP] = from_fn(|row| forms[row].scaled(bits[row]));
        Self {
            scaled: from_fn(|vector| from_fn(|x| pack(|row| rows[vector * WIDTH + row][x]))),
            linear: forms.iter().zip(bits).map(|(form, bits)| form.linear * bits[MIDDLE]).sum(),
        }
    }

    /// Becomes the line through two cells, at `at`.
    fn set_between(&mut self, [low, high]: &[Self; 2], at: Ext) {
        let ends = low.scaled.as_flattened().iter().zip(high.scaled.as_flattened());
        for (value, (&low, &high)) in self.scaled.as_flattened_mut().iter_mut().zip(ends) {
            *value = (low + high) * at + low;
        }
        self.linear = line(low.linear, high.linear, at);
    }

    /// The grid of the variable that leads from one cell to the other.
    fn grid([low, high]: &[Self; 2]) -> [Ext; 3] {
        let (mut products, mut middles) = ([Unreduced::default(); 3], [PackedExt::ZERO; 2]);
        for (low, high) in low.scaled.iter().zip(&high.scaled) {
            for [[a, b], [c, d]] in FACTORS {
                add_line(&mut products, [low, high].map(|row| [row[a] + row[b], row[c] + row[d]]));
            }
            middles = add(middles, [low[MIDDLE], high[MIDDLE]]);
        }
        let middles = [middles[0], middles[1], middles[0] + middles[1]];
        let linear = [low.linear, high.linear, Ext::ZERO];
        from_fn(|at| sum_lanes(products[at].reduce() + middles[at].square()) + linear[at])
    }
}
