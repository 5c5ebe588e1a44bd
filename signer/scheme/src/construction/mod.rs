//! The signature schemes in field elements, written once and compiled for each field.
//!
//! The parent module, `koala` or `goldilocks`, gives the field, the lengths and the layout of each
//! hash. Array lengths cannot come from a type parameter, which is why this is no generic type.

pub mod bpqs;
pub mod bytes;
pub mod encoding;
mod hasher;
mod key;
pub mod roster;
pub mod tweak;
pub(crate) mod verify;
pub mod wots;
pub mod xmss;

pub use hasher::{Hasher, compress_input};
pub use key::Key;

use super::*;

/// As many field elements as the compiled vector instructions hold.
pub type Packed = <F as p3_field::Field>::Packing;

pub const ELEMENT_BYTES: usize = size_of::<Word>();
/// The same in every suite.
pub const DIGEST_BYTES: usize = 32;
const _: () = assert!(DIGEST_BYTES == ELEMENT_BYTES * DIGEST_LEN);

pub type Digest = [F; DIGEST_LEN];
/// The key parameter, which every hash under a key takes.
pub type Par = [F; PAR_LEN];
pub type Rho = [F; RHO_LEN];
pub type Tweak = [F; TWEAK_LEN];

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
