//! Keccak-256 on whole lanes. Every input in this suite is a whole number of them.

use hq_suites::keccak::sponge::{PAD_FIRST, PAD_LAST, RATE};

use crate::form::Form;

/// The lanes of the permutation's state.
pub const LANES: usize = 25;
/// The lanes of a signature's hashes, which are cut to 16 bytes.
pub const WORD: usize = 2;
/// The lanes of a whole digest, or of a message.
pub const DIGEST: usize = 4;

/// What is added to the state for an input's last `lanes`, which are fewer than [`RATE`].
pub fn last_block(lanes: impl IntoIterator<Item = Form>) -> [Form; LANES] {
    let mut lanes = lanes.into_iter().chain([PAD_FIRST.into()]).fuse();
    let mut block: [Form; LANES] = Default::default();
    block[..RATE].fill_with(|| lanes.next().unwrap_or_default());
    assert!(lanes.next().is_none(), "the input and its padding fit one block");
    block[RATE - 1] = block[RATE - 1].clone() + PAD_LAST;
    block
}
