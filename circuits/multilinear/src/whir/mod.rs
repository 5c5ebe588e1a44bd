//! WHIR (ePrint 2024/1586): commits a multilinear polynomial, and opens it at one point.
//!
//! A commitment cuts a polynomial's values into *stripes* by their top variables, and takes each
//! stripe as the coefficients of a Reed–Solomon codeword. A leaf has one symbol of every stripe.
//! A sumcheck binds those variables, which folds the stripes into one, and that is committed in
//! turn. Queries tie each commitment to the next, and the last fold is sent whole.

mod channel;
mod errors;
mod round;
pub mod search;
mod verifier;

pub use self::channel::{Channel, Leaf, Opened, Root};
pub use self::errors::{Challenges, ProximityBound};
pub use self::round::{Round, Row};
pub use self::verifier::Commitment;
use crate::Ring;

/// The rounds that commit and open one number of cells.
///
/// # Soundness
/// Stripes past the last cell are zero in every commitment. The rest of the last stripe is zero
/// only if the prover is honest.
#[derive(Clone, Debug)]
pub struct Plan {
    challenges: Challenges,
    cells: usize,
    rounds: Vec<Round>,
}

impl Plan {
    /// Each round has the variables that the one before it leaves.
    pub fn new(challenges: Challenges, cells: usize, rounds: Vec<Round>) -> Self {
        Self { challenges, cells, rounds }
    }

    pub const fn cells(&self) -> usize {
        self.cells
    }

    pub fn variables(&self) -> usize {
        self.rounds[0].variables
    }

    pub fn rounds(&self) -> &[Round] {
        &self.rounds
    }

    /// The first commitment's stripes that have a cell.
    pub fn stripes(&self) -> usize {
        self.cells.div_ceil(1 << self.rounds[0].log_stripe())
    }

    /// The variables of the polynomial that is sent whole.
    pub fn closing_variables(&self) -> usize {
        self.rounds[self.rounds.len() - 1].log_stripe()
    }
}

/// `x`, `x²`, `x⁴`, …: the point at which a multilinear polynomial is a univariate one at `x`.
pub fn squares<V: Ring>(x: V, count: usize) -> Vec<V> {
    let mut squares = vec![x];
    (1..count).for_each(|i| squares.push(squares[i - 1] * squares[i - 1]));
    squares
}
