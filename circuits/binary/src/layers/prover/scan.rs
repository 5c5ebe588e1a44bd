//! Two rounds over the permutations, from field elements that are made from the bits and not kept.

use std::array::from_fn;

use p3_field::PrimeCharacteristicRing;
use rayon::prelude::*;

use super::form::{FACTORS, Form, GROUP, MIDDLE};
use super::grid::{SQUARE_CORNERS, add, add_line, square};
use super::state::{IN_BYTE, Slab, State};
use super::tracks::{Tracks, Unreduced, VECTORS};
use super::weigh::{Bound, Sums, Table, add_all, prefetch, weigh};
use crate::field::{Ext, PackedExt};
use crate::layers::keccak::COLUMNS;

/// A row has tables for each scaled value, and then for its linear term.
const SUMS: usize = COLUMNS + 1;

/// The grid of the two variables after the first `bound`.
pub fn grid(state: &State, forms: &[Form], point: &[Ext], bound: usize) -> [Ext; 9] {
    let weights = state.shape.run_weights(point, bound + 2);
    let (slabs_in_run, bound) = (4 << (bound - IN_BYTE), Bound::new(&point[..bound]));
    let of_group = |(group, forms): (usize, &[Form])| {
        let mut tables = vec![Table::default(); GROUP * SUMS * bound.bytes()];
        let sums = forms.iter().flat_map(|form| {
            form.scales.into_iter().zip(form.shifts).chain([(form.linear, Ext::ZERO)])
        });
        for (tables, (scale, shift)) in tables.chunks_exact_mut(bound.bytes()).zip(sums) {
            bound.set(tables, scale, shift);
        }
        let runs = state.slabs().par_chunks(slabs_in_run).zip(&weights);
        runs.map(|(slabs, weights)| of_run(slabs, GROUP * group, &tables, weights))
            .reduce(|| [Ext::ZERO; 9], add)
    };
    forms.par_chunks(GROUP).enumerate().map(of_group).reduce(|| [Ext::ZERO; 9], add)
}

/// Each quarter of `slabs` is a corner of the grid.
#[inline(never)]
fn of_run(slabs: &[Slab], first: usize, tables: &[Table], weights: &Tracks) -> [Ext; 9] {
    let bytes = slabs.len() / 4;
    let quarters: [_; 4] = from_fn(|at| &slabs[at * bytes..][..bytes]);
    let mut products = [[[Unreduced::default(); 3]; 3]; VECTORS];
    let mut middles = [[PackedExt::ZERO; 4]; VECTORS];
    let mut linear = [Sums::default(); 4];
    let mut scaled = [[Tracks::default(); COLUMNS]; 4];
    for (row, tables) in (first..).zip(tables.chunks_exact(SUMS * bytes)) {
        let tables: [_; SUMS] = from_fn(|at| &tables[at * bytes..][..bytes]);
        for x in 0..COLUMNS {
            for (scaled, slabs) in scaled.iter_mut().zip(quarters) {
                // The processor does not follow so many streams by itself.
                slabs
                    .iter()
                    .filter_map(|slab| slab.get(row + 1))
                    .for_each(|next| prefetch(&next[x]));
                weigh(tables[x], |slab| slabs[slab][row][x], &mut scaled[x]);
            }
        }
        for (linear, slabs) in linear.iter_mut().zip(quarters) {
            add_all(linear, tables[COLUMNS], |slab| slabs[slab][row][MIDDLE]);
        }
        for (vector, [low, high, across]) in products.iter_mut().enumerate() {
            let value = |corner: usize, x: usize| scaled[corner][x].vector(vector);
            middles[vector] = add(middles[vector], from_fn(|corner| value(corner, MIDDLE)));
            for factors in FACTORS {
                let at = |corner| factors.map(|[x, other]| value(corner, x) + value(corner, other));
                let first = [at(0), at(1)];
                add_line(low, first);
                let second = [at(2), at(3)];
                add_line(high, second);
                add_line(across, [add(first[0], second[0]), add(first[1], second[1])]);
            }
        }
    }
    let middles = middles.map(square);
    let value = |at: usize, vector: usize| {
        products[vector].as_flattened()[at].reduce() + middles[vector][at].square()
    };
    let mut grid = from_fn(|at| weights.dot(|vector| value(at, vector)));
    for (at, linear) in SQUARE_CORNERS.into_iter().zip(&linear) {
        let mut tracks = Tracks::default();
        linear.write(&mut tracks);
        grid[at] += weights.dot(|vector| tracks.vector(vector));
    }
    grid
}
