//! From a message hash to the digits of a target-sum codeword.

use p3_field::PrimeField32;

use super::{F, P};

pub const CHAINS: usize = 46;
/// The position of a chain's public end.
pub const CHAIN_END: usize = 7;
pub const TARGET_SUM: usize = 200;
/// The chain hashes that verifying any codeword takes.
pub const STEPS: usize = CHAINS * CHAIN_END - TARGET_SUM;
/// Elements of the message hash that digits come from.
pub const HASH_LEN: usize = 6;
pub const DIGITS_PER_ELEMENT: usize = 8;
/// p − 1 is this times 8^8.
pub const DIVISOR: u32 = 127;

pub type Digits = [u8; CHAINS];

/// The digits of a message hash, whatever their sum, or `None` on the abort value.
pub fn digits(hash: &[F; HASH_LEN]) -> Option<Digits> {
    let values = hash.map(|element| element.as_canonical_u32());
    (!values.contains(&(P - 1))).then(|| {
        let quotients = values.map(|value| value / DIVISOR);
        std::array::from_fn(|i| {
            (quotients[i / DIGITS_PER_ELEMENT] >> (3 * (i % DIGITS_PER_ELEMENT)) & 7) as u8
        })
    })
}

/// The digits of a message hash, if they are a codeword.
pub fn codeword(hash: &[F; HASH_LEN]) -> Option<Digits> {
    digits(hash).filter(|all| all.iter().map(|&digit| digit as usize).sum::<usize>() == TARGET_SUM)
}
