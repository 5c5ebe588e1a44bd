//! Several rounds of a sumcheck from one pass over the data.
//!
//! A *grid* has a polynomial of degree 2 in each variable on {0, 1, ∞}^k, where the value at ∞ is the
//! coefficient of the square. The first variable is an index's lowest digit. A round sends no
//! constant term, so a grid may leave out whatever is the same on all of {0, 1}^k, such as padding.

use std::array::from_fn;
use std::ops::Add;

use super::tracks::Unreduced;
use crate::field::{Ext, PackedExt};
use crate::polynomial::{horner, line};
use crate::prover::Writer;

/// Runs the rounds of the grid's variables, and replaces their coordinates by the challenges.
pub fn rounds(writer: &mut Writer, grid: &[Ext], point: &mut [Ext]) {
    let coefficients = |&[zero, one, square]: &[Ext; 3]| [zero, zero + one + square, square];
    let mut grid = grid.to_vec();
    for variable in 0..point.len() {
        let first = point[variable + 1..].iter().rfold(grid.clone(), |grid, &coordinate| {
            let third = grid.len() / 3;
            (0..third).map(|at| line(grid[at], grid[at + third], coordinate)).collect()
        });
        writer.write_many(&coefficients(&first.as_chunks().0[0])[1..]);
        point[variable] = writer.draw();
        let bind = |values| horner(&coefficients(values), point[variable]);
        grid = grid.as_chunks().0.iter().map(bind).collect();
    }
}

/// Where the four corners are in a grid of two variables.
pub const SQUARE_CORNERS: [usize; 4] = [0, 1, 3, 4];

/// A multilinear polynomial in two variables on the grid, with its slope at ∞.
#[inline(always)]
pub fn square<T: Copy + Add<Output = T>>([a, b, c, d]: [T; 4]) -> [T; 9] {
    let (low, high) = (a + b, c + d);
    [a, b, low, c, d, high, a + c, b + d, low + high]
}

/// Adds the grid of the product of two lines, from both their values at 0 and both at 1.
#[inline(always)]
pub fn add_line(sums: &mut [Unreduced; 3], [[a, b], [c, d]]: [[PackedExt; 2]; 2]) {
    sums[0] += a.mul_unreduced(b);
    sums[1] += c.mul_unreduced(d);
    sums[2] += (a + c).mul_unreduced(b + d);
}

#[inline(always)]
pub fn add<T: Copy + Add<Output = T>, const N: usize>(left: [T; N], right: [T; N]) -> [T; N] {
    from_fn(|at| left[at] + right[at])
}
