//! Field elements to and from bytes and integers.

use p3_field::PrimeCharacteristicRing;
use p3_field::integers::QuotientMap;

use super::{DIGEST_BYTES, Digest, DoubleWord, ELEMENT_BYTES, F, MESSAGE_LEN, P, Word, word};
use crate::ParseError;

/// Reads `N` canonical little-endian elements from exactly their bytes.
pub fn decode<const N: usize>(bytes: &[u8], what: &'static str) -> Result<[F; N], ParseError> {
    if bytes.len() != ELEMENT_BYTES * N {
        return Err(ParseError::Length { what, expected: ELEMENT_BYTES * N, found: bytes.len() });
    }
    let mut elements = [F::ZERO; N];
    for (element, bytes) in elements.iter_mut().zip(bytes.as_chunks().0) {
        *element = F::from_canonical_checked(Word::from_le_bytes(*bytes))
            .ok_or(ParseError::NonCanonical { what })?;
    }
    Ok(elements)
}

/// Reads `COUNT` arrays of `N` elements each.
pub fn decode_each<const COUNT: usize, const N: usize>(
    bytes: &[u8],
    what: &'static str,
) -> Result<[[F; N]; COUNT], ParseError> {
    if bytes.len() != ELEMENT_BYTES * N * COUNT {
        return Err(ParseError::Length {
            what,
            expected: ELEMENT_BYTES * N * COUNT,
            found: bytes.len(),
        });
    }
    let mut arrays = [[F::ZERO; N]; COUNT];
    for (array, chunk) in arrays.iter_mut().zip(bytes.chunks_exact(ELEMENT_BYTES * N)) {
        *array = decode(chunk, what)?;
    }
    Ok(arrays)
}

/// Appends the canonical little-endian form of each element.
pub fn encode(elements: &[F], out: &mut Vec<u8>) {
    out.extend(elements.iter().flat_map(|&element| word(element).to_le_bytes()));
}

pub fn of_digest(digest: &Digest) -> [u8; DIGEST_BYTES] {
    let mut out = Vec::with_capacity(DIGEST_BYTES);
    encode(digest, &mut out);
    out.try_into().expect("a digest has 32 bytes")
}

/// The `N` lowest base-p digits of `value`, least significant first.
pub fn limbs<const N: usize>(mut value: u128) -> [F; N] {
    std::array::from_fn(|_| {
        let limb = value % u128::from(P);
        value /= u128::from(P);
        F::from_int(limb as Word)
    })
}

/// The base-p digits of 32 bytes read as one little-endian integer.
pub fn limbs_of_bytes(bytes: &[u8; 32]) -> [F; MESSAGE_LEN] {
    let mut words: [u32; 8] = std::array::from_fn(|i| u32::from_le_bytes(bytes.as_chunks().0[i]));
    std::array::from_fn(|_| {
        let mut remainder: DoubleWord = 0;
        for word in words.iter_mut().rev() {
            let dividend = remainder << 32 | DoubleWord::from(*word);
            *word = (dividend / DoubleWord::from(P)) as u32;
            remainder = dividend % DoubleWord::from(P);
        }
        F::from_int(remainder as Word)
    })
}
