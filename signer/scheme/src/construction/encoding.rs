//! From a message hash to the digits of a target-sum codeword.

use super::F;
pub use super::digits::*;

pub const CHAINS: usize = 46;
/// The position of a chain's public end.
pub const CHAIN_END: usize = 7;
pub const TARGET_SUM: usize = 200;
/// The chain hashes that verifying any codeword takes.
pub const STEPS: usize = CHAINS * CHAIN_END - TARGET_SUM;
pub type Digits = [u8; CHAINS];

/// The digits of a message hash, if they are a codeword.
pub fn codeword(hash: &[F; HASH_LEN]) -> Option<Digits> {
    digits(hash).filter(|all| all.iter().map(|&digit| digit as usize).sum::<usize>() == TARGET_SUM)
}
