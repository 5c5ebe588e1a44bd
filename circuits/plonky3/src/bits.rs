//! Field elements as consecutive 31-bit canonical integers, least significant bit first.

use hq_suites::koala::{F, P};
use p3_field::{PrimeCharacteristicRing, PrimeField32};

const BITS: usize = 31;

pub const fn packed_len(elements: usize) -> usize {
    (elements * BITS).div_ceil(8)
}

pub fn pack(elements: &[F], out: &mut Vec<u8>) {
    let (mut buffer, mut held) = (0u64, 0);
    for element in elements {
        buffer |= u64::from(element.as_canonical_u32()) << held;
        held += BITS;
        out.extend_from_slice(&buffer.to_le_bytes()[..held / 8]);
        (buffer, held) = (buffer >> (held / 8 * 8), held % 8);
    }
    out.extend((held > 0).then_some(buffer as u8));
}

/// `None` unless `bytes` is exactly what [`pack`] makes of some `count` elements.
pub fn unpack(bytes: &[u8], count: usize) -> Option<impl Iterator<Item = F>> {
    let bits_from = |element: usize| {
        let (rest, bit) = (&bytes[element * BITS / 8..], element * BITS % 8);
        let last = || std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0));
        u64::from_le_bytes(rest.first_chunk().copied().unwrap_or_else(last)) >> bit
    };
    let values = (0..count).map(move |element| bits_from(element) as u32 & ((1 << BITS) - 1));
    // Two passes cost less than the fresh pages of a copy.
    let canonical = bytes.len() == packed_len(count)
        && bits_from(count) == 0
        && values.clone().all(|value| value < P);
    canonical.then(|| values.map(F::from_u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unpack(bytes: &[u8], count: usize) -> Option<Vec<F>> {
        super::unpack(bytes, count).map(Iterator::collect)
    }

    #[test]
    fn every_length_round_trips_and_has_one_encoding() {
        for count in 0..20 {
            let elements: Vec<F> = (0..count).map(|i| -F::from_usize(i * i + 1)).collect();
            let mut bytes = Vec::new();
            pack(&elements, &mut bytes);
            assert_eq!(bytes.len(), packed_len(count));
            assert_eq!(unpack(&bytes, count).as_ref(), Some(&elements));
            assert_eq!(unpack(&[&bytes[..], &[0]].concat(), count), None);
            for bit in 0..8 * bytes.len() {
                let mut changed = bytes.clone();
                changed[bit / 8] ^= 1 << (bit % 8);
                assert_ne!(unpack(&changed, count).as_ref(), Some(&elements));
            }
        }
    }

    #[test]
    fn an_element_plus_the_modulus_is_refused() {
        assert_eq!(unpack(&5u32.to_le_bytes(), 1), Some(vec![F::from_u8(5)]));
        assert_eq!(unpack(&P.to_le_bytes(), 1), None);
        assert_eq!(unpack(&(5 + P).to_le_bytes(), 1), None);
    }
}
