//! Field elements to and from bytes and integers.

use p3_field::PrimeField64;

use crate::{Array, Element, ParseError, Value};

/// So many uniform bytes, taken mod p, are within p / 2^128 of a uniform element.
pub const UNIFORM_BYTES: usize = 16;

/// Reads `N` canonical little-endian elements from exactly their bytes.
pub fn decode<F: Element, const N: usize>(
    bytes: &[u8],
    what: &'static str,
) -> Result<[F; N], ParseError>
where
    [F; N]: Value,
{
    Value::decode(bytes, what)
}

/// Reads `COUNT` values.
pub fn decode_each<V: Value, const COUNT: usize>(
    bytes: &[u8],
    what: &'static str,
) -> Result<[V; COUNT], ParseError> {
    let mut values = [V::default(); COUNT];
    V::decode_each(&mut values, bytes, what).map(|()| values)
}

/// Appends the canonical little-endian form of each element.
pub fn encode<F: Element>(elements: &[F], out: &mut Vec<u8>) {
    out.reserve(F::BYTES * elements.len());
    elements.iter().for_each(|element| element.encode(out));
}

/// [`UNIFORM_BYTES`] bytes as a big-endian integer mod p.
#[inline]
pub fn reduce<F: PrimeField64>(bytes: &[u8]) -> u64 {
    (u128::from_be_bytes(bytes.as_chunks().0[0]) % u128::from(F::ORDER_U64)) as u64
}

/// The lowest base-p digits of `value`, least significant first.
pub fn limbs<F: PrimeField64, A: Array<F>>(mut value: u128) -> A {
    A::from_fn(|_| {
        let limb = value % u128::from(F::ORDER_U64);
        value /= u128::from(F::ORDER_U64);
        F::from_u64(limb as u64)
    })
}

/// The base-p digits of 32 bytes read as one little-endian integer.
pub fn limbs_of_bytes<F: PrimeField64, A: Array<F>>(bytes: &[u8; 32]) -> A {
    let mut words: [u32; 8] = std::array::from_fn(|i| u32::from_le_bytes(bytes.as_chunks().0[i]));
    A::from_fn(|_| {
        let mut remainder = 0;
        for word in words.iter_mut().rev() {
            (*word, remainder) = divide::<F>(remainder, *word);
        }
        F::from_u64(remainder)
    })
}

/// One step of long division by p. A small field spares it the slow 128-bit division.
#[inline(always)]
fn divide<F: PrimeField64>(remainder: u64, word: u32) -> (u32, u64) {
    let p = F::ORDER_U64;
    if p <= u32::MAX.into() {
        let dividend = remainder << 32 | u64::from(word);
        ((dividend / p) as u32, dividend % p)
    } else {
        let (dividend, p) = (u128::from(remainder) << 32 | u128::from(word), u128::from(p));
        ((dividend / p) as u32, (dividend % p) as u64)
    }
}
