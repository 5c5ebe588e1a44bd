//! The arithmetic that a verifier may use in any field.

use std::ops::{Add, Mul, Sub};

use p3_field::Field;

/// A field element, or a wire that carries one in a merge. Nothing here reveals a value, so code
/// that is generic over it takes the same steps for every proof of a shape.
pub trait Ring: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    fn zero() -> Self;

    fn one() -> Self;

    /// `self · factor + term`, which is one gate of a merge. So is each other operation.
    fn mul_add(self, factor: Self, term: Self) -> Self;
}

impl<F: Field> Ring for F {
    #[inline]
    fn zero() -> Self {
        Self::ZERO
    }

    #[inline]
    fn one() -> Self {
        Self::ONE
    }

    #[inline]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        self * factor + term
    }
}
