//! Tables of several heights, laid end to end in one list.

/// One sort of part, such as the columns, of all tables. A part takes a place for each row.
///
/// Every height is a power of two, and the tallest come first. So each part starts at a multiple of
/// its length, and the low bits of any index are a row.
#[derive(Clone, Debug)]
pub struct Stack {
    /// Where each table's first part lies.
    pub starts: Vec<usize>,
    pub len: usize,
}

impl Stack {
    /// From the places that each table takes.
    pub fn new(lengths: impl Iterator<Item = usize>) -> Self {
        let mut stack = Self { starts: Vec::new(), len: 0 };
        for length in lengths {
            stack.starts.push(stack.len);
            stack.len += length;
        }
        stack
    }

    /// The bits of an index.
    pub const fn variables(&self) -> usize {
        self.len.next_power_of_two().ilog2() as usize
    }
}

/// Cuts `rows` into a piece for each of their bits, the tallest first. Each is given as its first row
/// and the log of its height.
pub fn pieces(rows: usize) -> impl Iterator<Item = (usize, usize)> {
    let logs = (0..usize::BITS as usize).rev().filter(move |log| rows >> log & 1 == 1);
    logs.map(move |log| (rows >> log >> 1 << 1 << log, log))
}
