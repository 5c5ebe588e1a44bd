//! The fields, and the arithmetic that the verifier may use.

use std::array::from_fn;

pub use hq_multilinear::Ring;
use p3_binary_field::{Poly64, Poly192};
use p3_field::{ExtensionField, Field};

/// A cell, and a Keccak lane: bit z is the coefficient of x^z, modulo x⁶⁴ + x⁴ + x³ + x + 1.
pub type F = Poly64;
/// A *word*: [`LIMBS`] elements of [`F`], the coefficients of 1, y and y², modulo y³ + y + 1.
pub type Ext = Poly192;
/// As many of [`F`] as a vector has. That is one where the processor has no vector product.
pub type Packed = <F as Field>::Packing;
pub type PackedExt = <Ext as ExtensionField<F>>::ExtensionPacking;

pub const LIMBS: usize = 3;
pub const LIMB_BITS: usize = 64;

/// An element of [`Ext`], or a wire that carries one.
pub trait Scalar: Ring + From<F> + From<Ext> {
    /// `self · factor + term`.
    fn scale_add(self, factor: F, term: Self) -> Self;
}

impl Scalar for Ext {
    #[inline]
    fn scale_add(self, factor: F, term: Self) -> Self {
        self * factor + term
    }
}

/// The word that starts with `limbs`, and has zeros after them.
#[inline]
pub fn word(limbs: &[F]) -> Ext {
    Ext::new(from_fn(|i| limbs.get(i).copied().unwrap_or_default()))
}

#[inline]
pub const fn limbs(word: Ext) -> [F; LIMBS] {
    word.coefficients()
}
