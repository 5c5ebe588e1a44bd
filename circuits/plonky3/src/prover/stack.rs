//! All columns as one polynomial, without copying them out of their tables.

use hq_suites::koala::{F, Packed};
use p3_field::PackedValue;
use p3_sumcheck::layout::{Table, plan_stacked_layout};

/// Its weights in the extension field stay in the first-level cache.
const MAX_LOG_BLOCK: usize = 10;
pub const LOG_LANES: usize = Packed::WIDTH.ilog2() as usize;

/// The stacked cells in blocks of equal length, up to the last cell. Zeros follow.
pub struct Stack<'a> {
    pub blocks: Vec<&'a [Packed]>,
    pub log_block: usize,
    pub log_stripe: usize,
    pub variables: usize,
    /// The tables in the order that they are stacked.
    pub order: Vec<usize>,
}

impl<'a> Stack<'a> {
    pub fn new(tables: &'a [Table<F>], first_fold: usize) -> Self {
        let shapes: Vec<_> = tables.iter().map(Table::shape).collect();
        let (variables, placements) = plan_stacked_layout(&shapes);
        let order: Vec<_> = placements.iter().map(|placement| placement.idx()).collect();
        let log_stripe = variables - first_fold;
        // A block lies within one column, and a stripe has a vector's worth of blocks.
        let limit = MAX_LOG_BLOCK.min(log_stripe - LOG_LANES);
        let log_block = tables.iter().map(Table::num_variables).fold(limit, usize::min);
        let columns = order.iter().flat_map(|&index| tables[index].iter_polys());
        let blocks = columns.flat_map(|column| column.chunks_exact(1 << log_block));
        let blocks = blocks.map(Packed::pack_slice).collect();
        Self { blocks, log_block, log_stripe, variables, order }
    }

    pub const fn blocks_per_stripe(&self) -> usize {
        1 << (self.log_stripe - self.log_block)
    }

    pub const fn stripe_vectors(&self) -> usize {
        1 << (self.log_stripe - LOG_LANES)
    }

    /// The blocks of each stripe in use. The last may be short.
    pub fn stripes(&self) -> impl ExactSizeIterator<Item = &[&'a [Packed]]> {
        self.blocks.chunks(self.blocks_per_stripe())
    }
}
