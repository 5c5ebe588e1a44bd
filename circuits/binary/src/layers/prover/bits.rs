//! A layer's first four rounds. On their grid, each of χ's products is still the AND of two bits.

use std::array::from_fn;

use p3_field::PrimeCharacteristicRing;
use rayon::prelude::*;

use super::grid::{add, corner, square};
use super::state::{IN_BYTE, ROWS, Slab, State};
use super::weigh::{Bits, Sums, Table, Tracks, dot_tracks};
use crate::field::Ext;
use crate::layers::keccak::COLUMNS;

pub const ROUNDS: usize = 4;
const CORNERS: usize = 1 << ROUNDS;
const POINTS: usize = 3_usize.pow(ROUNDS as u32);

const IS_CORNER: [bool; POINTS] = {
    let (mut is_corner, mut bits) = ([false; POINTS], 0);
    while bits < CORNERS {
        is_corner[corner(bits)] = true;
        bits += 1;
    }
    is_corner
};

/// The grid of the sum of χ's outputs, with `weights` for the positions and `point` for the rest.
pub fn grid(state: &State, weights: &[[Ext; COLUMNS]], point: &[Ext]) -> [Ext; POINTS] {
    let of_rows = |rows: &[[Ext; COLUMNS]; 8]| from_fn(|x| Table::new(&rows.map(|row| row[x])));
    let tables: Vec<_> = weights.as_chunks().0.iter().map(of_rows).collect();
    let runs = state.slabs().par_chunks(CORNERS >> IN_BYTE);
    runs.zip(&state.shape.run_weights(point, ROUNDS))
        .map(|(slabs, weights)| of_run(slabs, &tables, weights))
        .reduce(|| [Ext::ZERO; POINTS], add)
}

fn of_run(slabs: &[Slab], tables: &[[Table; COLUMNS]], weights: &Tracks) -> [Ext; POINTS] {
    let mut sums = vec![Sums::default(); POINTS];
    let mut on_grid = [[Bits::ZERO; COLUMNS]; POINTS];
    for (first, tables) in (0..ROWS).step_by(8).zip(tables) {
        for x in 0..COLUMNS {
            // From here on a byte has eight rows of one permutation.
            let halves: [_; 2] =
                from_fn(|half| transposed(from_fn(|row| slabs[half][first + row][x])));
            let corners = halves.as_flattened();
            let low: [_; 4] = from_fn(|high| square(from_fn(|low| corners[low + 4 * high])));
            for at in 0..9 {
                for (high, bits) in square(from_fn(|high| low[high][at])).into_iter().enumerate() {
                    on_grid[at + 9 * high][x] = bits;
                }
            }
        }
        for ((sums, row), is_corner) in sums.iter_mut().zip(&on_grid).zip(IS_CORNER) {
            let at = |x: usize| row[x % COLUMNS];
            let mut outputs = from_fn(|x| at(x + 1) * at(x + 2));
            // The linear terms have no square, so they vanish wherever a coordinate is ∞.
            if is_corner {
                outputs = from_fn(|x| outputs[x] + at(x) + at(x + 2));
            }
            sums.add(tables, outputs);
        }
    }
    from_fn(|at| dot_tracks(&sums[at].tracks(), weights))
}

/// In each byte, swaps bit i of vector j with bit j of vector i.
#[inline(always)]
fn transposed(mut vectors: [Bits; 8]) -> [Bits; 8] {
    for (step, mask) in [(1, 0x55), (2, 0x33), (4, 0x0f)] {
        for pair in 0..4 {
            let low = pair / step * 2 * step + pair % step;
            let (mut left, mut right) = (vectors[low], vectors[low + step]);
            for (left, right) in left.words_mut().iter_mut().zip(right.words_mut()) {
                let differing = ((*left >> step) ^ *right) & u64::from_le_bytes([mask; 8]);
                *left ^= differing << step;
                *right ^= differing;
            }
            (vectors[low], vectors[low + step]) = (left, right);
        }
    }
    vectors
}
