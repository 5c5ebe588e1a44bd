//! Poseidon2 of width 16 in one row: a column for each S-box, so that no constraint passes degree 7.

use std::sync::LazyLock;

use hq_columns::columns;
use hq_suites::goldilocks::{DIGEST_LEN, WIDE, constants, wots};
use winter_math::FieldElement;

use super::{Base, Columns, Element, import};

columns! {
    pub struct Permutation<T> {
        pub input: [T; WIDE],
        /// The state after each of the first full rounds.
        pub opening: [[T; WIDE]; 4],
        /// The output of each partial round's S-box.
        pub partial: [T; 22],
        /// The state after each of the last full rounds.
        pub closing: [[T; WIDE]; 4],
    }
}

pub struct Constants {
    full: [[[Base; WIDE]; 4]; 2],
    partial: [Base; 22],
    diagonal: [Base; WIDE],
    /// Where the leaf sponge's capacity starts.
    pub capacity: [Base; wots::CAPACITY],
}

pub static CONSTANTS: LazyLock<Constants> = LazyLock::new(|| Constants {
    full: [constants::OPENING, constants::CLOSING].map(|half| half.each_ref().map(import)),
    partial: import(&constants::PARTIAL),
    diagonal: import(&constants::DIAGONAL),
    capacity: import(&hq_suites::goldilocks::hasher().capacity),
});

impl<E: Element> Permutation<E> {
    pub const fn output(&self) -> &[E; WIDE] {
        &self.closing[3]
    }

    /// The first outputs, with the input added back.
    #[inline(always)]
    pub fn compressed(&self) -> [E; DIGEST_LEN] {
        std::array::from_fn(|i| self.output()[i] + self.input[i])
    }

    /// Computes every other cell from `input`.
    pub fn fill(&mut self) {
        let (input, cells, mut at) = (self.input, self.cells_mut(), WIDE - 1);
        rounds(input, |value| {
            at += 1;
            cells[at] = value;
            value
        });
    }

    /// Gives `zero` the difference between each cell and what the cells before it make it.
    #[inline(always)]
    pub fn check(&self, mut zero: impl FnMut(E)) {
        let (cells, mut at) = (self.cells(), WIDE - 1);
        rounds(self.input, |value| {
            at += 1;
            zero(cells[at] - value);
            cells[at]
        });
    }
}

/// Runs the rounds. Each value that has a column passes through `cell`, in the columns' order.
#[inline(always)]
fn rounds<E: Element>(mut state: [E; WIDE], mut cell: impl FnMut(E) -> E) {
    let constants = &*CONSTANTS;
    mix(&mut state);
    for (half, full) in constants.full.iter().enumerate() {
        for round in full {
            state = std::array::from_fn(|i| sbox(state[i] + E::from(round[i])));
            mix(&mut state);
            state.iter_mut().for_each(|value| *value = cell(*value));
        }
        for &constant in constants.partial.iter().filter(|_| half == 0) {
            state[0] = cell(sbox(state[0] + E::from(constant)));
            let sum = state.iter().fold(E::ZERO, |sum, &value| sum + value);
            state = std::array::from_fn(|i| state[i].mul_base(constants.diagonal[i]) + sum);
        }
    }
}

#[inline(always)]
fn sbox<E: FieldElement>(x: E) -> E {
    let square = x * x;
    (square * x) * (square * square)
}

/// The outer layer: the circulant (2 3 1 1) on each block of four, then the blocks' sum to each.
#[inline(always)]
fn mix<E: FieldElement>(state: &mut [E; WIDE]) {
    for block in state.as_chunks_mut::<4>().0 {
        let [a, b, c, d] = *block;
        let (ab, cd) = (a + b, c + d);
        let (with_b, with_d) = (ab + cd + b, ab + cd + d);
        *block = [with_b + ab, with_b + c + c, with_d + cd, with_d + a + a];
    }
    let sums: [E; 4] =
        std::array::from_fn(|i| state[i] + state[i + 4] + state[i + 8] + state[i + 12]);
    *state = std::array::from_fn(|i| state[i] + sums[i % 4]);
}
