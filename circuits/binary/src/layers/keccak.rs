//! The constants of Keccak-f\[1600\], by FIPS 202, section 3.
//!
//! A bit has a column x, a plane y and a slice z. It is bit z of lane x + 5y, and the five bits that
//! share y and z are row z + 64y.

use std::ops::{Add, Mul};

pub const ROUNDS: usize = 24;
pub const COLUMNS: usize = 5;
pub const PLANES: usize = 5;
pub const LANES: usize = COLUMNS * PLANES;
pub const LANE_BITS: usize = 1 << SLICE_VARIABLES;

pub const SLICE_VARIABLES: usize = 6;
/// The bits of a row's index.
pub const ROW_VARIABLES: usize = SLICE_VARIABLES + 3;
/// The bits of a lane's index.
pub const LANE_VARIABLES: usize = 5;

/// What ι adds to lane 0 in each round.
pub const ROUND_CONSTANTS: [u64; ROUNDS] = {
    let (mut constants, mut register, mut step) = ([0; ROUNDS], 1_u64, 0);
    while step < 7 * ROUNDS {
        constants[step / 7] |= (register & 1) << ((1 << (step % 7)) - 1);
        register = (register << 1) ^ ((register >> 7) * 0x171);
        step += 1;
    }
    constants
};

/// How far ρ rotates each lane.
pub const ROTATIONS: [usize; LANES] = {
    let (mut rotations, mut lane, mut step) = ([0; LANES], 1, 1);
    while step < LANES {
        rotations[lane] = step * (step + 1) / 2 % LANE_BITS;
        (lane, step) = (moved(lane), step + 1);
    }
    rotations
};

/// Where π takes a lane.
pub const fn moved(lane: usize) -> usize {
    let (x, y) = (lane % COLUMNS, lane / COLUMNS);
    y + COLUMNS * ((2 * x + 3 * y) % PLANES)
}

/// What χ makes of column `x` of a row, as a polynomial.
pub fn chi<V: Copy + Add<Output = V> + Mul<Output = V>>(row: &[V; COLUMNS], x: usize) -> V {
    let (next, last) = (row[(x + 1) % COLUMNS], row[(x + 2) % COLUMNS]);
    row[x] + last + next * last
}
