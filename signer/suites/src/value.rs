//! Digests, key parameters and `rho`s: arrays of bytes or of field elements, with one encoding.

use std::fmt::Debug;
use std::hash::Hash;

use crate::ParseError;

/// Uniform bytes, enough for any one [`Value`].
pub type Uniform = [u8; 128];

/// Data that can be copied, compared, printed and shared between threads.
pub trait Plain: Copy + Debug + Eq + Send + Sync + 'static {}

impl<T: Copy + Debug + Eq + Send + Sync + 'static> Plain for T {}

/// What a hash works on: a byte, or an element of a field.
pub trait Element: Plain + Hash + Default {
    /// The length of its encoding.
    const BYTES: usize;
    /// How many uniform bytes make one uniform element.
    const UNIFORM_BYTES: usize;

    /// `None` unless `encoded` is the one encoding of an element.
    fn decode(encoded: &[u8]) -> Option<Self>;
    fn encode(self, out: &mut Vec<u8>);
    /// The element that [`Self::UNIFORM_BYTES`] bytes stand for.
    fn from_uniform(bytes: &[u8]) -> Self;
}

/// An array of elements.
pub trait Value: Plain + Hash + Default {
    /// The length of its encoding.
    const BYTES: usize;

    /// Reads exactly its one encoding. An error calls the bytes `what`.
    fn decode(encoded: &[u8], what: &'static str) -> Result<Self, ParseError>;
    fn encode(&self, out: &mut Vec<u8>);
    /// A value as uniform as `bytes` are, from the first of them.
    fn from_uniform(bytes: &Uniform) -> Self;

    fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(Self::BYTES);
        self.encode(&mut out);
        out
    }

    /// Fills `values` from exactly their bytes.
    fn decode_each(
        values: &mut [Self],
        encoded: &[u8],
        what: &'static str,
    ) -> Result<(), ParseError> {
        check_length(encoded, Self::BYTES * values.len(), what)?;
        for (value, encoded) in values.iter_mut().zip(encoded.chunks_exact(Self::BYTES)) {
            *value = Self::decode(encoded, what)?;
        }
        Ok(())
    }

    fn encode_each(values: &[Self], out: &mut Vec<u8>) {
        values.iter().for_each(|value| value.encode(out));
    }
}

impl Element for u8 {
    const BYTES: usize = 1;
    const UNIFORM_BYTES: usize = 1;

    #[inline]
    fn decode(encoded: &[u8]) -> Option<Self> {
        encoded.try_into().ok().map(Self::from_le_bytes)
    }

    #[inline]
    fn encode(self, out: &mut Vec<u8>) {
        out.push(self);
    }

    #[inline]
    fn from_uniform(bytes: &[u8]) -> Self {
        bytes[0]
    }
}

impl<E: Element, const N: usize> Value for [E; N]
where
    Self: Default,
{
    const BYTES: usize = N * E::BYTES;

    #[inline]
    fn decode(encoded: &[u8], what: &'static str) -> Result<Self, ParseError> {
        check_length(encoded, N * E::BYTES, what)?;
        let mut elements = Self::default();
        for (element, encoded) in elements.iter_mut().zip(encoded.chunks_exact(E::BYTES)) {
            *element = E::decode(encoded).ok_or(ParseError::NonCanonical { what })?;
        }
        Ok(elements)
    }

    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|element| element.encode(out));
    }

    fn from_uniform(bytes: &Uniform) -> Self {
        const { assert!(N * E::UNIFORM_BYTES <= size_of::<Uniform>()) };
        std::array::from_fn(|at| {
            E::from_uniform(&bytes[at * E::UNIFORM_BYTES..][..E::UNIFORM_BYTES])
        })
    }
}

#[inline]
pub(crate) fn check_length(
    encoded: &[u8],
    expected: usize,
    what: &'static str,
) -> Result<(), ParseError> {
    let found = encoded.len();
    if found == expected { Ok(()) } else { Err(ParseError::Length { what, expected, found }) }
}
