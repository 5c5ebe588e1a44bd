//! The channel's steps as lines of a program. A reader of the child's proof supplies the values.

use std::array::from_fn;
use std::cell::RefCell;

use hq_columns::Columns;
use hq_layered_air::merge::child::PUBLIC_WIRES;
use hq_layered_air::merge::line::Kind;
use hq_layered_air::merge::program::{Multiproof, Program};
use hq_layered_air::proof_hash::{BLOCK_WORDS, LEAF_TAG, Linked};
use hq_layered_air::records::Public;

use super::wire::{Tape, Wire};
use crate::channel::{Backend, Channel, Position, Reader, Root};
use crate::field::{Ext, F, LIMBS, Ring};
use crate::{Circuit, Shape};

pub struct Recorder<'a> {
    tape: &'a RefCell<Tape>,
    reader: Reader<'a>,
}

/// Runs the verifier on a STARK that starts with the circuit's shape. The lines do not depend on
/// the STARK. If it is not valid, then the values break them.
pub fn record(circuit: &Circuit, public: &Public<F>, stark: &[u8]) -> Program {
    let elements = stark.get(Shape::BYTES..).unwrap_or_default();
    record_with(public, elements, |channel, public| circuit.verify(channel, public))
}

/// Runs any `verifier` on the elements in `proof`.
pub fn record_with(
    public: &Public<F>,
    proof: &[u8],
    verifier: impl for<'a> FnOnce(&mut Channel<Recorder<'a>>, &[Wire<'a>]),
) -> Program {
    let tape = RefCell::new(Tape::new(Program::new(from_fn(|i| public.cells()[i].into()))));
    let public: [_; PUBLIC_WIRES] = from_fn(|address| Wire::At(address as u32, &tape));
    verifier(&mut Channel::new(Recorder { tape: &tape, reader: Reader::new(proof) }), &public);
    tape.into_inner().program
}

impl<'a> Recorder<'a> {
    fn wire(&self, address: u32) -> Wire<'a> {
        Wire::At(address, self.tape)
    }

    fn address(&self, wire: Wire<'a>) -> u32 {
        self.tape.borrow_mut().address(wire)
    }

    fn value(&self, wire: Wire<'a>) -> Ext {
        let address = self.address(wire);
        self.tape.borrow().value(address)
    }

    /// Adds a line that holds one item, and returns its first wire's address.
    fn line<const N: usize>(&self, kind: Kind, text: [u32; N], values: &[Ext]) -> u32 {
        self.tape.borrow_mut().add(kind, 1, |_| text, values)
    }

    /// A wire that the prover fills, but for the limbs from `limbs` on.
    fn fresh(&mut self, word: Ext, limbs: usize) -> Wire<'a> {
        let wire = self.wire(self.tape.borrow_mut().input(word));
        if limbs < LIMBS {
            // Else a merge accepts a child that the verifier would not.
            self.limbs(wire)[limbs..]
                .iter()
                .for_each(|&spare| self.assert_zero(spare, "a spare limb"));
        }
        wire
    }

    /// As `proof_hash::leaf`.
    fn leaf_digest(&mut self, words: &[Wire<'a>]) -> [Wire<'a>; 2] {
        let links = (words.len() - 1).div_ceil(BLOCK_WORDS).max(1);
        (0..links).fold([words[0], Wire::zero()], |digest, link| {
            let block = from_fn(|i| {
                words.get(1 + link * BLOCK_WORDS + i).copied().unwrap_or_else(Wire::zero)
            });
            self.link(digest, LEAF_TAG, block).digest
        })
    }
}

impl<'a> Backend for Recorder<'a> {
    type Value = Wire<'a>;

    fn input(&mut self, limbs: usize) -> Wire<'a> {
        let word = self.reader.input(limbs);
        self.fresh(word, limbs)
    }

    fn link(
        &mut self,
        before: [Wire<'a>; 2],
        tag: u8,
        block: [Wire<'a>; BLOCK_WORDS],
    ) -> Linked<Wire<'a>> {
        let value = |wire| self.value(wire);
        let (before_values, block_values) = (before.map(value), block.map(value));
        let Linked { digest, words } = self.reader.link(before_values, tag, block_values);
        let ([a, b], [c, d, e]) =
            (before.map(|wire| self.address(wire)), block.map(|wire| self.address(wire)));
        let first =
            self.line(Kind::Link, [tag.into(), a, b, c, d, e], &[&digest[..], &words].concat());
        Linked {
            digest: [0, 1].map(|i| self.wire(first + i)),
            words: [2, 3, 4].map(|i| self.wire(first + i)),
        }
    }

    fn limbs(&mut self, word: Wire<'a>) -> [Wire<'a>; LIMBS] {
        let word = self.address(word);
        let first = self.tape.borrow_mut().split(word);
        from_fn(|limb| self.wire(first + limb as u32))
    }

    fn position(&mut self, limb: Wire<'a>, bits: usize) -> Position<Wire<'a>> {
        let Position { index, point } = self.reader.position(self.value(limb), bits);
        let first =
            self.line(Kind::Position, [self.address(limb), (1 << bits) - 1], &[index, point]);
        Position { index: self.wire(first), point: self.wire(first + 1) }
    }

    fn open(
        &mut self,
        root: Root<Wire<'a>>,
        depth: usize,
        indices: &[Wire<'a>],
        elements: usize,
    ) -> Vec<Vec<Wire<'a>>> {
        let values: Vec<_> = indices.iter().map(|&index| self.value(index)).collect();
        let leaves = self.reader.open(root.map(|word| self.value(word)), depth, &values, elements);
        let [tree, root_rest] = root.map(|word| self.address(word));
        let branches = std::mem::take(&mut self.reader.branches);
        self.tape
            .borrow_mut()
            .program
            .multiproofs
            .push(Multiproof { tree: tree as usize, branches });
        let query = |(words, &index): (Vec<Ext>, _)| {
            let fresh = |(at, word)| self.fresh(word, elements - at * LIMBS);
            let words: Vec<_> = words.into_iter().enumerate().map(fresh).collect();
            let [leaf, leaf_rest] = self.leaf_digest(&words).map(|word| self.address(word));
            let text =
                [tree, root_rest, leaf, leaf_rest, self.address(index), depth as u32, 1 << depth];
            self.line(Kind::Query, text, &[]);
            words
        };
        leaves.into_iter().zip(indices).map(query).collect()
    }

    fn assert_zero(&mut self, value: Wire<'a>, _: &'static str) {
        let address = self.address(value);
        self.tape.borrow_mut().assert_zero(address);
    }
}
