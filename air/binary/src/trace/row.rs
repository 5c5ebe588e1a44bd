//! One row, and the steps by which it is filled.

use std::array::from_fn;

use p3_keccak::KeccakF;
use p3_symmetric::Permutation;

use crate::form::{Cell, F};
use crate::layout::TableId;
use crate::sponge::LANES;
use crate::table::Table;

/// What fills a row writes to. It reads back what it wrote, so a test that changes one cell or
/// output on the way gets a row in which all that follows is consistent.
pub trait Sheet {
    fn get(&self, cell: Cell) -> u64;

    fn set(&mut self, cell: Cell, value: u64);

    /// Computes the outputs of a slot whose inputs are all set, and returns them.
    fn hash(&mut self, slot: usize) -> [u64; LANES];

    fn set_all(&mut self, cells: &[Cell], values: &[u64]) {
        assert_eq!(cells.len(), values.len());
        cells.iter().zip(values).for_each(|(&cell, &value)| self.set(cell, value));
    }

    /// The first lanes of [`Self::hash`].
    fn digest<const N: usize>(&mut self, slot: usize) -> [u64; N] {
        let output = self.hash(slot);
        from_fn(|lane| output[lane])
    }
}

#[derive(Clone)]
pub struct Row {
    pub table: &'static Table,
    /// By [`Cell::index`].
    pub cells: Vec<F>,
}

impl Row {
    /// It has zeros in all cells that the verifier does not know.
    pub fn new(id: TableId, number: usize) -> Self {
        let table = id.table();
        let mut row = Self { table, cells: vec![F::new(0); table.outputs().end] };
        row.set_all(&[Cell::ONE, Cell::ROW], &[1, number as u64]);
        row
    }

    pub fn inputs(&self, slot: usize) -> [u64; LANES] {
        self.table.inputs(slot, &self.cells)
    }

    pub fn set_outputs(&mut self, slot: usize, outputs: [u64; LANES]) {
        self.cells[self.table.outputs()].as_chunks_mut().0[slot] = outputs.map(F::new);
    }
}

impl Sheet for Row {
    #[inline]
    fn get(&self, cell: Cell) -> u64 {
        self.cells[cell.index()].to_bits()
    }

    #[inline]
    fn set(&mut self, cell: Cell, value: u64) {
        self.cells[cell.index()] = F::new(value);
    }

    fn hash(&mut self, slot: usize) -> [u64; LANES] {
        let outputs = permute(self.inputs(slot));
        self.set_outputs(slot, outputs);
        outputs
    }
}

impl Table {
    /// The state that a slot permutes in `row`.
    pub fn inputs(&self, slot: usize, row: &[F]) -> [u64; LANES] {
        from_fn(|lane| self.slots[slot][lane].of(row).to_bits())
    }
}

pub fn permute(state: [u64; LANES]) -> [u64; LANES] {
    KeccakF.permute(state)
}
