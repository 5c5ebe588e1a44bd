//! The channel's steps on the bytes of a proof, which are limbs of 8 little-endian bytes each.
//!
//! Any 8 bytes are a limb, so a proof of the right length has no second encoding.

use std::array::from_fn;

use hq_multilinear::multiproof::{climb, distinct};
use p3_field::PrimeCharacteristicRing;

use super::{Backend, Root};
use crate::field::{Ext, F, LIMB_BITS, LIMBS, limbs, word};
use crate::hash::{self, Domain};

/// Past the end of the proof it reads zeros, so the verifier's steps need no error paths.
/// [`Self::finish`] gives the verdict.
pub struct Reader<'a> {
    bytes: &'a [u8],
    bytes_read: usize,
    fault: Option<Refusal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The proof should have had this many bytes, or more if it was cut short.
    Length(usize),
    /// The first check that failed.
    Check(&'static str),
}

impl<'a> Reader<'a> {
    pub const fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, bytes_read: 0, fault: None }
    }

    pub const fn bytes_read(&self) -> usize {
        self.bytes_read
    }

    /// Whether every check held, and the proof ended where the verifier did.
    pub fn finish(&self) -> Result<(), Refusal> {
        let is_whole = self.bytes_read == self.bytes.len();
        self.fault.or((!is_whole).then_some(Refusal::Length(self.bytes_read))).map_or(Ok(()), Err)
    }

    fn next(&mut self) -> F {
        let limb = self.bytes.get(self.bytes_read..).and_then(<[u8]>::first_chunk);
        self.bytes_read += size_of::<F>();
        limb.copied().map_or(F::ZERO, F::from_le_bytes)
    }

    fn require(&mut self, holds: bool, check: &'static str) {
        if self.bytes_read > self.bytes.len() {
            self.fault.get_or_insert(Refusal::Length(self.bytes_read));
        } else if !holds {
            self.fault.get_or_insert(Refusal::Check(check));
        }
    }
}

impl Backend for Reader<'_> {
    type Value = Ext;

    fn input(&mut self, limbs: usize) -> Ext {
        Ext::new(from_fn(|i| if i < limbs { self.next() } else { F::ZERO }))
    }

    fn link(&mut self, before: Root<Ext>, words: &[Ext]) -> Root<Ext> {
        hash::link(before, words)
    }

    fn limbs(&mut self, word: Ext) -> [Ext; LIMBS] {
        limbs(word).map(Ext::from)
    }

    fn bits(&mut self, word: Ext, count: usize) -> Vec<Ext> {
        let bit = |at: usize| limbs(word)[at / LIMB_BITS].to_bits() >> (at % LIMB_BITS) & 1;
        (0..count).map(|at| F::new(bit(at)).into()).collect()
    }

    fn open(&mut self, root: Root<Ext>, indices: &[Vec<Ext>], limbs: usize) -> Vec<Vec<Ext>> {
        let depth = indices[0].len();
        let push_bit = |index, &bit| 2 * index + usize::from(bit == Ext::ONE);
        let indices = indices.iter().map(|bits| bits.iter().rfold(0, push_bit));
        let opened = distinct(indices.clone());
        let leaves: Vec<_> = (0..opened.len() * limbs).map(|_| self.next()).collect();
        let digests = hash::many(Domain::Leaf, &leaves, limbs);
        let sibling = || from_fn(|_| self.next());
        let reached = climb(&opened, digests, depth, sibling, |_, _, pairs| hash::nodes(pairs));
        // Else the forger picks the leaves after seeing the queries.
        self.require(hash::words_of(reached) == root, "a Merkle root");
        let start = |index| opened.partition_point(|&other| other < index) * limbs;
        indices.map(|at| leaves[start(at)..][..limbs].chunks(LIMBS).map(word).collect()).collect()
    }

    fn assert_zero(&mut self, value: Ext, check: &'static str) {
        self.require(value == Ext::ZERO, check);
    }

    fn has_refused(&self) -> bool {
        self.fault.is_some()
    }
}
