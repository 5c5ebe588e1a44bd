//! Affine forms in the cells of one row. Every hash input, factor and message field is one.
//!
//! A sum of lanes is their exclusive or, so there is no subtraction. To multiply by 2^n is to shift
//! left by n, as long as no bit leaves the lane.

use std::ops::{Add, Shl};

pub use p3_binary_field::Poly64 as F;
use smallvec::{SmallVec, smallvec};

const ONE: F = F::new(1);

/// A place in a row. First come the cells that the verifier knows, then the committed columns, and
/// then the outputs of each hash, which are not committed: the layers tie them to its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell(u16);

impl Cell {
    pub const ONE: Self = Self(0);
    /// The row's number in its table, from 0.
    pub const ROW: Self = Self(1);
    /// How many cells the verifier knows.
    pub const KNOWN: usize = 2;

    pub fn at(index: usize) -> Self {
        Self(index.try_into().expect("a row has fewer than 2^16 cells"))
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Cells, each with a coefficient.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Form {
    terms: SmallVec<[(Cell, F); 1]>,
}

impl Form {
    pub fn terms(&self) -> &[(Cell, F)] {
        &self.terms
    }

    pub fn is_zero(&self) -> bool {
        self.terms.is_empty()
    }

    /// The lane that has `digits` side by side, lowest first, each in `bits` bits.
    ///
    /// # Soundness
    /// The caller keeps each digit below 2^`bits`.
    pub fn packed(digits: impl IntoIterator<Item = Cell>, bits: u32) -> Self {
        let shifted = digits.into_iter().zip(0..).map(|(digit, at)| digit << (at * bits));
        shifted.fold(Self::default(), Self::add)
    }

    /// Its value in a row.
    #[inline]
    pub fn of(&self, row: &[F]) -> F {
        self.terms.iter().fold(F::new(0), |sum, &(cell, coefficient)| match coefficient {
            ONE => sum + row[cell.index()],
            _ => sum + row[cell.index()] * coefficient,
        })
    }
}

impl From<Cell> for Form {
    fn from(cell: Cell) -> Self {
        Self { terms: smallvec![(cell, ONE)] }
    }
}

impl From<u64> for Form {
    fn from(lane: u64) -> Self {
        Self { terms: (lane != 0).then_some((Cell::ONE, F::new(lane))).into_iter().collect() }
    }
}

impl<T: Into<Self>> Add<T> for Form {
    type Output = Self;

    fn add(mut self, other: T) -> Self {
        self.terms.extend(other.into().terms);
        self
    }
}

impl Shl<u32> for Form {
    type Output = Self;

    fn shl(mut self, bits: u32) -> Self {
        self.terms.iter_mut().for_each(|term| term.1 *= F::new(1 << bits));
        self
    }
}

impl<T: Into<Form>> Add<T> for Cell {
    type Output = Form;

    fn add(self, other: T) -> Form {
        other.into() + self
    }
}

impl Shl<u32> for Cell {
    type Output = Form;

    fn shl(self, bits: u32) -> Form {
        Form::from(self) << bits
    }
}
