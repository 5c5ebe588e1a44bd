//! What WHIR's verifier needs of a proof system: its transcript, its trees and its code.

use crate::Ring;

pub trait Channel {
    type Value: Ring;

    /// The prover's next word, on which every later challenge depends.
    fn read(&mut self) -> Self::Value;

    fn read_root(&mut self) -> Root<Self::Value>;

    /// A challenge.
    fn draw(&mut self) -> Self::Value;

    /// Makes each try at the challenges that follow cost 2^bits hashes.
    fn check_work(&mut self, bits: usize);

    /// Draws `count` leaves of the tree under `root`, and reads them.
    fn query(
        &mut self,
        root: Root<Self::Value>,
        depth: usize,
        leaf: Leaf,
        count: usize,
    ) -> Vec<Opened<Self::Value>>;

    fn assert_zero(&mut self, value: Self::Value, check: &'static str);

    /// `count` polynomials at `x`, of the degrees 1, 2, 4, … A stripe's value `j` is the coefficient
    /// of the product of those that the bits of `j` pick.
    fn basis(x: Self::Value, count: usize) -> Vec<Self::Value>;
}

/// A Merkle root, as two words.
pub type Root<V> = [V; 2];

/// How many symbols a leaf has, and of which field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaf {
    Base(usize),
    Extension(usize),
}

/// The answer to one query.
#[derive(Clone, Debug)]
pub struct Opened<V> {
    /// Where in the code's domain the leaf is.
    pub point: V,
    pub symbols: Vec<V>,
}
