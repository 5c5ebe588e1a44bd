//! Fills the hash table's rows from their calls.

use hq_suites::koala::wots::CAPACITY;
use hq_suites::koala::{F, WIDE};
use p3_field::Algebra;

use super::Row;
use crate::rounds::Rounds;

/// Computes every cell that follows from `row.call`, for one row or a row in each vector lane.
pub fn complete<R: Algebra<F> + Copy>(row: &mut Row<R>, rounds: &Rounds<WIDE>) {
    let state = rounds.record(row.call.input, &mut row.checkpoints);
    row.to_tail = std::array::from_fn(|i| state[CAPACITY + i] - state[i]);
}
