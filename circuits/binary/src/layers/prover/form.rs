//! The weighted sum of a row's five outputs of χ, with two products in place of five.
//!
//! The products b_x · b_(x+1) form a cycle of odd length, so there are scales s_x for which each
//! s_x · s_(x+1) is that product's weight. With c_x = s_x · b_x + shift_x, the sum is a constant plus
//!
//! (c₀ + c₂)(c₁ + c₄) + (c₂ + c₄)(c₂ + c₃) + c₂² + linear · b₂.
//!
//! The shifts take up the other linear terms. Squaring is additive, so rows share one square.

use std::array::from_fn;

use p3_field::{Field, PrimeCharacteristicRing, batch_multiplicative_inverse};

use crate::field::Ext;
use crate::layers::keccak::COLUMNS;

/// The columns whose sums are the factors of the two products.
pub const FACTORS: [[[usize; 2]; 2]; 2] = [[[0, 2], [1, 4]], [[2, 4], [2, 3]]];
/// The rows that share a square, a linear term and a reduction.
pub const GROUP: usize = 16;
/// The column that is squared, and has a linear term.
pub const MIDDLE: usize = 2;

#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub scales: [Ext; COLUMNS],
    pub shifts: [Ext; COLUMNS],
    pub linear: Ext,
    inverse_scales: [Ext; COLUMNS],
}

impl Form {
    /// One for each row. Each weight is a nonzero polynomial of low degree in the challenges, so
    /// that one of them is zero is less likely than a collision of the hash.
    pub fn new(weights: &[[Ext; COLUMNS]]) -> Vec<Self> {
        let root = |row: &[Ext; COLUMNS]| {
            let product: Ext = row.iter().copied().product();
            product.try_sqrt().expect("every element of a binary field is a square")
        };
        let inverses = batch_multiplicative_inverse(&weights.iter().map(root).collect::<Vec<_>>());
        weights.iter().zip(inverses).map(|(row, inverse)| Self::of_row(row, inverse)).collect()
    }

    /// `inverse` is that of the product of the scales.
    fn of_row(weights: &[Ext; COLUMNS], inverse: Ext) -> Self {
        let weight = |x: usize| weights[x % COLUMNS];
        // Output x has the product of the next two bits, its own bit, and the second of those two.
        let inverse_scales = from_fn(|x| weight(x) * weight(x + 2) * inverse);
        let scales = from_fn(|x| weight(x + 4) * inverse_scales[(x + 1) % COLUMNS]);
        let of_c: [_; COLUMNS] = from_fn(|x| (weight(x) + weight(x + 3)) * inverse_scales[x]);
        let shifts = [of_c[1], of_c[0] + of_c[3], Ext::ZERO, of_c[1] + of_c[4], of_c[3]];
        Self {
            scales,
            shifts,
            linear: of_c.into_iter().sum::<Ext>() * scales[MIDDLE],
            inverse_scales,
        }
    }

    /// c from b.
    pub fn scaled(&self, bits: [Ext; COLUMNS]) -> [Ext; COLUMNS] {
        from_fn(|x| self.scales[x] * bits[x] + self.shifts[x])
    }

    /// b from c.
    pub fn unscaled(&self, scaled: [Ext; COLUMNS]) -> [Ext; COLUMNS] {
        from_fn(|x| (scaled[x] - self.shifts[x]) * self.inverse_scales[x])
    }
}
