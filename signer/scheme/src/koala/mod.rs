//! The KoalaBear suites in field elements, shared by the workspace's crates. Not a stable API.

#![allow(missing_docs, reason = "internal to the workspace")]

pub mod bpqs;
pub mod bytes;
pub mod encoding;
mod hasher;
mod key;
pub mod roster;
pub mod tweak;
pub mod wots;
pub mod xmss;

pub use hasher::{Hasher, compress_input};
pub use key::Key;

pub type F = p3_koala_bear::KoalaBear;
/// As many field elements as the compiled vector instructions hold.
pub type Packed = <F as p3_field::Field>::Packing;

pub const P: u32 = <F as p3_field::PrimeField32>::ORDER_U32;

pub const DIGEST_LEN: usize = 8;
pub const PAR_LEN: usize = 5;
pub const RHO_LEN: usize = 7;
pub const MESSAGE_LEN: usize = 9;
pub const NARROW: usize = 16;
pub const WIDE: usize = 24;

pub type Digest = [F; DIGEST_LEN];
/// The key parameter, which every hash under a key takes.
pub type Par = [F; PAR_LEN];
pub type Rho = [F; RHO_LEN];
pub type Tweak = [F; 2];

/// Signatures walked together: enough to fill the vector lanes, few enough to stay in cache.
pub const BATCH: usize = 16;

/// Joins `parts` and fills the rest with zeros.
#[inline(always)]
pub fn concat<T: Clone + Default, const N: usize>(parts: &[&[T]]) -> [T; N] {
    let mut joined: [T; N] = std::array::from_fn(|_| T::default());
    let mut at = 0;
    for part in parts {
        joined[at..at + part.len()].clone_from_slice(part);
        at += part.len();
    }
    joined
}
