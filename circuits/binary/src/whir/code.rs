//! The additive Reed–Solomon code of Lin, Chung and Han, as WHIR's verifier meets it.
//!
//! Leaf `i` is at the sum of the Cantor basis vectors that the bits of `i` pick. The polynomial
//! W_0 is x, and W_(k+1) is W_k² + W_k. At leaf `i`, W_k is the point of leaf `i >> k`.

use std::iter::successors;

use hq_multilinear::whir::{self, Leaf, Opened, Root};
use p3_binary_field::TowerLevel;

use crate::channel::{self, Backend, Channel};
use crate::field::{F, LIMBS, Ring, Scalar};

impl<B: Backend> whir::Channel for Channel<B> {
    type Value = B::Value;

    fn query(
        &mut self,
        root: Root<B::Value>,
        depth: usize,
        leaf: Leaf,
        count: usize,
    ) -> Vec<Opened<B::Value>> {
        let limbs = match leaf {
            Leaf::Base(symbols) => symbols,
            Leaf::Extension(symbols) => symbols * LIMBS,
        };
        let answers = self.query(root, depth, limbs, count);
        let opened = |channel::Opened { index, mut words }: channel::Opened<B::Value>| {
            if let Leaf::Base(symbols) = leaf {
                words = words.iter().flat_map(|&word| self.backend.limbs(word)).collect();
                words.truncate(symbols);
            }
            let add = |sum, (k, bit): (_, &B::Value)| bit.scale_add(F::cantor_basis(k), sum);
            Opened { point: index.iter().enumerate().fold(B::Value::zero(), add), symbols: words }
        };
        answers.into_iter().map(opened).collect()
    }

    fn basis(x: B::Value, count: usize) -> Vec<B::Value> {
        successors(Some(x), |&w| Some(w.mul_add(w, w))).take(count).collect()
    }

    fn read(&mut self) -> B::Value {
        self.read()
    }

    fn read_root(&mut self) -> Root<B::Value> {
        self.read_root()
    }

    fn draw(&mut self) -> B::Value {
        self.draw()
    }

    fn check_work(&mut self, bits: usize) {
        self.check_work(bits);
    }

    fn assert_zero(&mut self, value: B::Value, check: &'static str) {
        self.assert_zero(value, check);
    }
}
