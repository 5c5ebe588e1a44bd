//! The verifier's only view of a proof: it reads, draws, queries and asserts.
//!
//! The verifier is written once over [`Channel`]. With a [`Reader`] behind it, it checks a proof.

mod reader;
mod sponge;

pub use hq_multilinear::whir::Root;

pub use self::reader::{Reader, Refusal};
pub use self::sponge::Sponge;
use crate::field::{LIMBS, Scalar};
use crate::hash::DIGEST_LIMBS;

/// The steps that a channel is made of, besides arithmetic.
pub trait Backend {
    type Value: Scalar;

    /// The proof's next `limbs` limbs, as a word that has zeros after them.
    fn input(&mut self, limbs: usize) -> Self::Value;

    /// As [`crate::hash::link`].
    fn link(&mut self, before: Root<Self::Value>, words: &[Self::Value]) -> Root<Self::Value>;

    fn limbs(&mut self, word: Self::Value) -> [Self::Value; LIMBS];

    /// The low `count` of a word's 192 bits, each as 0 or 1. Bit `64 i + z` is bit `z` of limb `i`.
    fn bits(&mut self, word: Self::Value, count: usize) -> Vec<Self::Value>;

    /// The words of the leaf at each index, from the multiproof that comes next in the proof.
    /// An index is given by its bits, lowest first, and there is at least one index.
    /// Each leaf has `limbs` limbs, and zeros to the end of its last word.
    fn open(
        &mut self,
        root: Root<Self::Value>,
        indices: &[Vec<Self::Value>],
        limbs: usize,
    ) -> Vec<Vec<Self::Value>>;

    /// Unless `value` is zero, the proof is refused in the name of `check`.
    fn assert_zero(&mut self, value: Self::Value, check: &'static str);

    /// Whether the verdict is already a refusal, so that the remaining steps can be spared.
    fn has_refused(&self) -> bool {
        false
    }
}

/// The answer to one query.
#[derive(Clone, Debug)]
pub struct Opened<V> {
    /// The bits of the leaf's index, lowest first.
    pub index: Vec<V>,
    pub words: Vec<V>,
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
        self.sponge.absorb(word);
    }

    /// The prover's next `limbs` limbs, as a word that has zeros after them.
    pub fn read_limbs(&mut self, limbs: usize) -> B::Value {
        let word = self.backend.input(limbs);
        self.sponge.absorb(word);
        word
    }

    /// The prover's next word.
    pub fn read(&mut self) -> B::Value {
        self.read_limbs(LIMBS)
    }

    pub fn read_many(&mut self, count: usize) -> Vec<B::Value> {
        (0..count).map(|_| self.read()).collect()
    }

    pub fn read_root(&mut self) -> Root<B::Value> {
        [LIMBS, DIGEST_LIMBS - LIMBS].map(|limbs| self.read_limbs(limbs))
    }

    /// A challenge.
    pub fn draw(&mut self) -> B::Value {
        self.sponge.draw(|before, words| self.backend.link(before, words))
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
            // With nothing else waiting, a try is one permutation.
            self.draw();
            self.read_limbs(1);
            let challenge = self.draw();
            for bit in self.backend.bits(challenge, bits) {
                self.assert_zero(bit, "a proof of work");
            }
        }
    }

    /// Draws `count` leaves of `limbs` limbs each from the tree under `root`, and reads them.
    pub fn query(
        &mut self,
        root: Root<B::Value>,
        depth: usize,
        limbs: usize,
        count: usize,
    ) -> Vec<Opened<B::Value>> {
        let challenges = self.draw_many(count.div_ceil(LIMBS));
        let drawn: Vec<_> = challenges.iter().flat_map(|&word| self.backend.limbs(word)).collect();
        let indices: Vec<_> =
            drawn[..count].iter().map(|&limb| self.backend.bits(limb, depth)).collect();
        let leaves = self.backend.open(root, &indices, limbs);
        indices.into_iter().zip(leaves).map(|(index, words)| Opened { index, words }).collect()
    }
}
