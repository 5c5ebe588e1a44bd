//! The arithmetic that the verifier may use.

pub use hq_layered_air::word::{Ext, LIMBS};
pub use hq_multilinear::Ring;
pub use hq_suites::koala::{Digest, F, Packed};

/// An element of [`Ext`], or a wire that carries one in a merge.
pub trait Scalar: Ring + From<F> {
    fn scale_add(self, factor: F, term: Self) -> Self;
}

impl Scalar for Ext {
    #[inline]
    fn scale_add(self, factor: F, term: Self) -> Self {
        self * factor + term
    }
}
