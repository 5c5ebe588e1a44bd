//! A round of Keccak-f backwards, which spares storing the rounds between.

use std::array::from_fn;
use std::ops::Add;

use super::state::{ROWS, Slab};
use super::weigh::Bits;
use crate::layers::keccak::{COLUMNS, LANE_BITS, LANES, PLANES, ROTATIONS, moved};

/// θ multiplies the columns' parities by p = 1 + X + Z/X, where X moves them one column on and Z one
/// slice. Since p^192 = 1, its inverse is the product of p^(2^i) over these i.
const INVERSE_SQUARINGS: [usize; 7] = [0, 1, 2, 3, 4, 5, 7];

pub fn chi_iota(slab: &mut Slab, constant: u64) {
    let one = Bits::from_words([u64::MAX; 4]);
    (0..LANE_BITS).filter(|z| constant >> z & 1 == 1).for_each(|z| slab[z][0] = slab[z][0] + one);
    for row in slab {
        let after = *row;
        for (x, bits) in row.iter_mut().enumerate() {
            let at = |further: usize| after[(x + further) % COLUMNS];
            *bits = at(0) + (at(1) + one) * (at(2) + (at(3) + one) * at(4));
        }
    }
}

/// These steps are linear, so they serve for bits and for their values at a point alike.
#[inline(never)]
pub fn theta_rho_pi<T: Copy + Default + Add<Output = T>>(rows: &mut [[T; COLUMNS]; ROWS]) {
    let mut lanes = [[T::default(); LANE_BITS]; LANES];
    for (lane, bits) in lanes.iter_mut().enumerate() {
        let (plane, x) =
            (&rows[moved(lane) / COLUMNS * LANE_BITS..][..LANE_BITS], moved(lane) % COLUMNS);
        for (z, bit) in bits.iter_mut().enumerate() {
            *bit = plane[(z + ROTATIONS[lane]) % LANE_BITS][x];
        }
    }
    let parity = |x: usize, z: usize| {
        (1..PLANES).fold(lanes[x][z], |sum, y| sum + lanes[x + COLUMNS * y][z])
    };
    let mut parities: [[T; LANE_BITS]; COLUMNS] = from_fn(|x| from_fn(|z| parity(x, z)));
    let mut spare = parities;
    let (mut from, mut to) = (&mut parities, &mut spare);
    for far in INVERSE_SQUARINGS.map(|squarings| 1 << squarings) {
        for (x, to) in to.iter_mut().enumerate() {
            let (left, right) = (&from[(x + 4 * far) % COLUMNS], &from[(x + far) % COLUMNS]);
            for (z, to) in to.iter_mut().enumerate() {
                *to = from[x][z] + left[z] + right[(z + 63 * far) % LANE_BITS];
            }
        }
        (from, to) = (to, from);
    }
    for z in 0..LANE_BITS {
        for x in 0..COLUMNS {
            let added = from[(x + 4) % COLUMNS][z] + from[(x + 1) % COLUMNS][(z + 63) % LANE_BITS];
            (0..PLANES)
                .for_each(|y| rows[z + LANE_BITS * y][x] = lanes[x + COLUMNS * y][z] + added);
        }
    }
}
