//! Buffers that are wiped when dropped, and the pseudorandom stream behind every share and pad.

use std::ops::{Deref, DerefMut};

use aes::Aes256;
use ctr::Ctr64LE;
use ctr::cipher::{KeyIvInit, StreamCipher};
use hq_keys::parts::Seed;
use hq_suites::koala::{F, P};
use sha2::{Digest, Sha256};

/// As `Zeroizing<Vec<T>>`, for field elements too, and at the speed of `memset`.
pub struct Wiped<T: Blank>(pub Vec<T>);

/// One party's shares of some field elements.
pub type Shares = Wiped<F>;

/// What a wiped buffer holds.
pub trait Blank: Copy {
    const BLANK: Self;
}

impl Blank for u8 {
    const BLANK: Self = 0;
}

impl Blank for u32 {
    const BLANK: Self = 0;
}

impl Blank for F {
    const BLANK: Self = Self::new(0);
}

impl<const N: usize> Blank for [F; N] {
    const BLANK: Self = [F::BLANK; N];
}

impl<T: Blank> Wiped<T> {
    pub fn zeros(count: usize) -> Self {
        Self(vec![T::BLANK; count])
    }

    /// Joins `parts`, which hold `count` items, in a buffer that never moves.
    pub fn join<'a>(count: usize, parts: impl IntoIterator<Item = &'a [T]>) -> Self
    where
        T: 'a,
    {
        let mut joined = Vec::with_capacity(count);
        parts.into_iter().for_each(|part| joined.extend_from_slice(part));
        Self(joined)
    }
}

impl<T: Blank> FromIterator<T> for Wiped<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().collect())
    }
}

impl<T: Blank> Deref for Wiped<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: Blank> DerefMut for Wiped<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T: Blank> Drop for Wiped<T> {
    fn drop(&mut self) {
        self.0.fill(T::BLANK);
        zeroize::optimization_barrier(self.0.as_slice());
    }
}

/// AES-256 in counter mode, under a key that serves one label and detail.
pub struct Stream(Ctr64LE<Aes256>);

impl Stream {
    pub fn new(seed: &Seed, label: &str, detail: &[u8]) -> Self {
        Self(Ctr64LE::new((&*seed.derive::<32>(label, detail)).into(), &[0; 16].into()))
    }

    pub fn xor_into(&mut self, bytes: &mut [u8]) {
        self.0.apply_keystream(bytes);
    }

    /// Exactly uniform elements: the stream's 31-bit words that are below p.
    pub fn fill(&mut self, mut elements: &mut [F]) {
        const BLOCK: usize = 1024;
        let size = elements.len().min(BLOCK);
        let (mut bytes, mut words) = (Wiped::<u8>::zeros(4 * size), Wiped::<u32>::zeros(size));
        while !elements.is_empty() {
            let (bytes, words) = (&mut bytes[..4 * elements.len().min(BLOCK)], &mut *words);
            self.0.write_keystream(bytes);
            let mut kept = 0;
            for word in bytes.as_chunks().0 {
                let word = u32::from_le_bytes(*word) >> 1;
                words[kept] = word;
                kept += usize::from(word < P);
            }
            let filled;
            (filled, elements) = elements.split_at_mut(kept);
            from_words(words.iter().copied(), filled);
        }
    }

    pub fn elements(&mut self, count: usize) -> Shares {
        let mut elements = Wiped::zeros(count);
        self.fill(&mut elements);
        elements
    }

    pub fn array<const N: usize>(&mut self) -> [F; N] {
        let mut elements = [F::BLANK; N];
        self.fill(&mut elements);
        elements
    }
}

fn from_words(words: impl Iterator<Item = u32>, elements: &mut [F]) {
    elements.iter_mut().zip(words).for_each(|(element, word)| *element = F::new(word));
}

/// Canonical little-endian elements.
pub fn encode(elements: &[F]) -> Wiped<u8> {
    let mut bytes = Wiped::zeros(4 * elements.len());
    for (bytes, &element) in bytes.as_chunks_mut().0.iter_mut().zip(elements) {
        *bytes = hq_suites::koala::word(element).to_le_bytes();
    }
    bytes
}

/// Exactly `count` canonical elements.
pub fn decode(bytes: &[u8], count: usize) -> Option<Shares> {
    let words = bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word));
    (bytes.len() == 4 * count && words.clone().fold(0, u32::max) < P).then(|| {
        let mut elements = Wiped::zeros(count);
        from_words(words, &mut elements);
        elements
    })
}

/// SHA-256 of a label and some parts, each after its length.
pub fn hash(label: &str, parts: &[&[u8]]) -> [u8; 32] {
    let mut state = Sha256::new_with_prefix(b"hashquorum threshold v1");
    for part in [label.as_bytes()].iter().chain(parts) {
        state.update((part.len() as u64).to_le_bytes());
        state.update(part);
    }
    state.finalize().into()
}
