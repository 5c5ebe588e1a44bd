//! The verifier's only view of a proof: it reads, draws, queries and asserts.
//!
//! The verifier is written once over [`Channel`]. With a [`Reader`] behind it, it checks a proof.
//! With a recorder, it becomes the program that a merge runs on a child.

mod reader;
mod sponge;
pub mod stream;

use hq_layered_air::proof_hash::{BLOCK_WORDS, Linked};
pub use hq_multilinear::whir::{Leaf, Opened, Root};
use hq_suites::koala::DIGEST_LEN;

pub use self::reader::{Reader, Refusal, position};
pub use self::sponge::Sponge;
use crate::field::{LIMBS, Scalar};

/// The steps that a channel is made of, besides arithmetic.
pub trait Backend {
    type Value: Scalar;

    /// The proof's next `limbs` elements, as a word that has zeros after them.
    fn input(&mut self, limbs: usize) -> Self::Value;

    fn link(
        &mut self,
        before: [Self::Value; 2],
        tag: u8,
        block: [Self::Value; BLOCK_WORDS],
    ) -> Linked<Self::Value>;

    fn limbs(&mut self, word: Self::Value) -> [Self::Value; LIMBS];

    /// What the low `bits` of a base element pick. There are at most 24.
    fn position(&mut self, limb: Self::Value, bits: usize) -> Position<Self::Value>;

    /// The words of the leaf at each index, from the multiproof that comes next in the proof.
    /// Each leaf has `elements` base elements, and zeros to the end of its last word.
    fn open(
        &mut self,
        root: Root<Self::Value>,
        depth: usize,
        indices: &[Self::Value],
        elements: usize,
    ) -> Vec<Vec<Self::Value>>;

    /// Unless `value` is zero, the proof is refused in the name of `check`.
    fn assert_zero(&mut self, value: Self::Value, check: &'static str);

    /// Whether the verdict is already a refusal, so that the remaining steps can be spared.
    fn has_refused(&self) -> bool {
        false
    }
}

/// A place in a codeword of 2^bits symbols, which lie in bit-reversed order.
#[derive(Clone, Copy, Debug)]
pub struct Position<V> {
    pub index: V,
    /// The generator of order 2^bits, to the power of the index's bits in reverse.
    pub point: V,
}

pub struct Channel<B: Backend> {
    pub backend: B,
    sponge: Sponge<B::Value>,
}

impl<B: Backend> Channel<B> {
    pub fn new(backend: B) -> Self {
        Self { backend, sponge: Sponge::default() }
    }

    /// Makes every later challenge depend on `word`.
    pub fn absorb(&mut self, word: B::Value) {
        self.sponge.absorb(word, |before, tag, block| self.backend.link(before, tag, block));
    }

    /// The prover's next word.
    pub fn read(&mut self) -> B::Value {
        self.read_limbs(LIMBS)
    }

    pub fn read_many(&mut self, count: usize) -> Vec<B::Value> {
        (0..count).map(|_| self.read()).collect()
    }

    pub fn read_root(&mut self) -> Root<B::Value> {
        [LIMBS, DIGEST_LEN - LIMBS].map(|limbs| self.read_limbs(limbs))
    }

    /// A challenge.
    pub fn draw(&mut self) -> B::Value {
        self.sponge.draw(|before, tag, block| self.backend.link(before, tag, block))
    }

    pub fn draw_many(&mut self, count: usize) -> Vec<B::Value> {
        (0..count).map(|_| self.draw()).collect()
    }

    pub fn assert_zero(&mut self, value: B::Value, check: &'static str) {
        self.backend.assert_zero(value, check);
    }

    /// Reads a nonce after which a challenge has `bits` zeros, so that each try at the challenges
    /// that follow costs 2^bits hashes. With no bits there is no nonce.
    pub fn check_work(&mut self, bits: usize) {
        if bits > 0 {
            self.read_limbs(1);
            let challenge = self.draw();
            let [limb, ..] = self.backend.limbs(challenge);
            let index = self.backend.position(limb, bits).index;
            self.assert_zero(index, "a proof of work");
        }
    }

    /// Draws `count` leaves of the tree under `root`, and reads them.
    pub fn query(
        &mut self,
        root: Root<B::Value>,
        depth: usize,
        leaf: Leaf,
        count: usize,
    ) -> Vec<Opened<B::Value>> {
        let challenges = self.draw_many(count.div_ceil(LIMBS));
        let positions: Vec<_> = (self.split(&challenges, count).into_iter())
            .map(|limb| self.backend.position(limb, depth))
            .collect();
        let indices: Vec<_> = positions.iter().map(|position| position.index).collect();
        let elements = match leaf {
            Leaf::Base(symbols) => symbols,
            Leaf::Extension(symbols) => symbols * LIMBS,
        };
        let leaves = self.backend.open(root, depth, &indices, elements);
        let opened = |(Position { point, .. }, words): (_, Vec<_>)| match leaf {
            Leaf::Base(symbols) => Opened { point, symbols: self.split(&words, symbols) },
            Leaf::Extension(_) => Opened { point, symbols: words },
        };
        positions.into_iter().zip(leaves).map(opened).collect()
    }

    fn read_limbs(&mut self, limbs: usize) -> B::Value {
        let word = self.backend.input(limbs);
        self.absorb(word);
        word
    }

    /// The first `count` limbs of `words`.
    fn split(&mut self, words: &[B::Value], count: usize) -> Vec<B::Value> {
        words.iter().flat_map(|&word| self.backend.limbs(word)).take(count).collect()
    }
}
