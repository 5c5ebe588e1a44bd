//! The transcript: a chain of hashes over all that was said, each of which gives one challenge.

use crate::field::Scalar;

#[derive(Clone)]
pub struct Sponge<V> {
    digest: [V; 2],
    /// The words since the last challenge.
    waiting: Vec<V>,
}

impl<V: Scalar> Default for Sponge<V> {
    fn default() -> Self {
        Self { digest: [V::zero(); 2], waiting: Vec::new() }
    }
}

impl<V: Scalar> Sponge<V> {
    pub fn absorb(&mut self, word: V) {
        self.waiting.push(word);
    }

    /// `link` computes [`crate::hash::link`], on values or on wires.
    pub fn draw(&mut self, link: impl FnOnce([V; 2], &[V]) -> [V; 2]) -> V {
        self.digest = link(self.digest, &self.waiting);
        self.waiting.clear();
        self.digest[0]
    }

    /// The digest that gave the last challenge.
    pub const fn digest(&self) -> [V; 2] {
        self.digest
    }
}
