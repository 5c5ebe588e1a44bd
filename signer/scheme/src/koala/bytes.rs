//! Field elements to and from bytes and integers.

use p3_field::integers::QuotientMap;
use p3_field::{PrimeCharacteristicRing, PrimeField32};

use super::{F, MESSAGE_LEN, P};
use crate::ParseError;

/// Reads `N` canonical little-endian elements from exactly `4 N` bytes.
pub fn decode<const N: usize>(bytes: &[u8], what: &'static str) -> Result<[F; N], ParseError> {
    if bytes.len() != 4 * N {
        return Err(ParseError::Length { what, expected: 4 * N, found: bytes.len() });
    }
    let mut elements = [F::ZERO; N];
    for (element, word) in elements.iter_mut().zip(bytes.as_chunks().0) {
        *element = F::from_canonical_checked(u32::from_le_bytes(*word))
            .ok_or(ParseError::NonCanonical { what })?;
    }
    Ok(elements)
}

/// Reads `COUNT` arrays of `N` elements each.
pub fn decode_each<const COUNT: usize, const N: usize>(
    bytes: &[u8],
    what: &'static str,
) -> Result<[[F; N]; COUNT], ParseError> {
    if bytes.len() != 4 * N * COUNT {
        return Err(ParseError::Length { what, expected: 4 * N * COUNT, found: bytes.len() });
    }
    let mut arrays = [[F::ZERO; N]; COUNT];
    for (array, chunk) in arrays.iter_mut().zip(bytes.chunks_exact(4 * N)) {
        *array = decode(chunk, what)?;
    }
    Ok(arrays)
}

/// Appends the canonical little-endian form of each element.
pub fn encode(elements: &[F], out: &mut Vec<u8>) {
    out.extend(elements.iter().flat_map(|element| element.as_canonical_u32().to_le_bytes()));
}

/// The `N` lowest base-p digits of `value`, least significant first.
pub fn limbs<const N: usize>(mut value: u128) -> [F; N] {
    std::array::from_fn(|_| {
        let limb = value % u128::from(P);
        value /= u128::from(P);
        F::from_u32(limb as u32)
    })
}

/// The base-p digits of 32 bytes read as one little-endian integer.
pub fn limbs_of_bytes(bytes: &[u8; 32]) -> [F; MESSAGE_LEN] {
    let mut words: [u32; 8] = std::array::from_fn(|i| u32::from_le_bytes(bytes.as_chunks().0[i]));
    std::array::from_fn(|_| {
        let mut remainder = 0u64;
        for word in words.iter_mut().rev() {
            let dividend = remainder << 32 | u64::from(*word);
            *word = (dividend / u64::from(P)) as u32;
            remainder = dividend % u64::from(P);
        }
        F::from_u32(remainder as u32)
    })
}
