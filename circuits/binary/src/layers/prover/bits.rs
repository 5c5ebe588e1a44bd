//! A layer's first four rounds. On their grid, each of χ's products is still the AND of two bits.

use std::array::from_fn;

use p3_field::PrimeCharacteristicRing;
use rayon::prelude::*;

use super::grid::{SQUARE_CORNERS, add, square};
use super::state::{IN_BYTE, ROWS, Slab, State};
use super::tracks::Tracks;
use super::weigh::{Bits, Sums, Table, tables};
use crate::field::Ext;
use crate::layers::keccak::COLUMNS;

pub const ROUNDS: usize = 4;
const CORNERS: usize = 1 << ROUNDS;
const POINTS: usize = 3_usize.pow(ROUNDS as u32);

const IS_CORNER: [bool; POINTS] = {
    let (mut is_corner, mut bits) = ([false; POINTS], 0);
    while bits < CORNERS {
        is_corner[SQUARE_CORNERS[bits % 4] + 9 * SQUARE_CORNERS[bits / 4]] = true;
        bits += 1;
    }
    is_corner
};

/// The grid of the sum of χ's outputs, with `weights` for the positions and `point` for the rest.
pub fn grid(state: &State, weights: &[[Ext; COLUMNS]], point: &[Ext]) -> [Ext; POINTS] {
    let of_rows = |rows: &[[Ext; COLUMNS]]| {
        (0..8 * COLUMNS).map(|at| rows[at % 8][at / 8]).collect::<Vec<_>>()
    };
    let tables = tables(&weights.chunks(8).flat_map(of_rows).collect::<Vec<_>>());
    let runs = state.slabs().par_chunks(CORNERS >> IN_BYTE);
    runs.zip(&state.shape.run_weights(point, ROUNDS))
        .map(|(slabs, weights)| of_run(slabs, tables.as_chunks().0, weights))
        .reduce(|| [Ext::ZERO; POINTS], add)
}

#[inline(never)]
fn of_run(slabs: &[Slab], tables: &[[Table; COLUMNS]], weights: &Tracks) -> [Ext; POINTS] {
    let mut sums = vec![Sums::default(); POINTS];
    let mut on_grid = [[Bits::default(); COLUMNS]; POINTS];
    for (first, tables) in (0..ROWS).step_by(8).zip(tables) {
        for x in 0..COLUMNS {
            // From here on a byte has eight rows of one permutation.
            let mut corners = [Bits::default(); CORNERS];
            for (corners, slab) in corners.as_chunks_mut().0.iter_mut().zip(slabs) {
                *corners = transposed(from_fn(|row| slab[first + row][x]));
            }
            for (high, &corners) in corners.as_chunks().0.iter().enumerate() {
                for (low, bits) in square(corners).into_iter().enumerate() {
                    on_grid[low + 9 * SQUARE_CORNERS[high]][x] = bits;
                }
            }
            for low in 0..9 {
                let square = square(SQUARE_CORNERS.map(|high| on_grid[low + 9 * high][x]));
                [2, 5, 6, 7, 8]
                    .into_iter()
                    .for_each(|high| on_grid[low + 9 * high][x] = square[high]);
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
    let mut tracks = Tracks::default();
    from_fn(|at| {
        sums[at].write(&mut tracks);
        weights.dot(|vector| tracks.vector(vector))
    })
}

/// In each byte, swaps bit i of vector j with bit j of vector i.
#[inline(always)]
fn transposed(mut vectors: [Bits; 8]) -> [Bits; 8] {
    swap::<1>(&mut vectors, 0x55);
    swap::<2>(&mut vectors, 0x33);
    swap::<4>(&mut vectors, 0x0f);
    vectors
}

#[inline(always)]
fn swap<const STEP: i32>(vectors: &mut [Bits; 8], mask: u8) {
    let (step, mask) = (STEP as usize, Bits::from_words([u64::from_le_bytes([mask; 8]); 4]));
    for pair in 0..4 {
        let low = pair / step * 2 * step + pair % step;
        let (left, right) = (vectors[low], vectors[low + step]);
        let differing = (left.down::<STEP>() + right) * mask;
        (vectors[low], vectors[low + step]) = (left + differing.up::<STEP>(), right + differing);
    }
}
