//! Arithmetic that writes itself down as gates.

use std::cell::RefCell;
use std::ops::{Add, Mul, Sub};

use foldhash::HashMap;
use hq_layered_air::merge::line::Kind;
use hq_layered_air::merge::program::Program;
use hq_layered_air::merge::{constants, gates, inputs, split};
use p3_field::{PrimeCharacteristicRing, PrimeField32};

use crate::field::{Ext, F, LIMBS, Ring, Scalar};

/// A value of the verifier while its program is recorded.
#[derive(Clone, Copy)]
pub enum Wire<'a> {
    /// The same in every run, so arithmetic on it takes no gate.
    Constant(F),
    At(u32, &'a RefCell<Tape>),
}

/// A program while it is written. What was computed once is not computed again.
pub struct Tape {
    pub program: Program,
    /// For each kind, the line that is being filled and how many items it has.
    open: [Option<(usize, usize)>; Kind::ALL.len()],
    constants: HashMap<F, u32>,
    gates: HashMap<[u32; 3], u32>,
    splits: HashMap<u32, u32>,
}

impl Tape {
    pub fn new(program: Program) -> Self {
        let (constants, gates, splits) = Default::default();
        Self { program, open: Default::default(), constants, gates, splits }
    }

    pub fn address(&mut self, wire: Wire<'_>) -> u32 {
        match wire {
            Wire::At(address, _) => address,
            Wire::Constant(constant) => {
                self.constants.get(&constant).copied().unwrap_or_else(|| {
                    let text = |_| [constant.as_canonical_u32()];
                    let address =
                        self.add(Kind::Constants, constants::PER_LINE, text, &[constant.into()]);
                    self.constants.insert(constant, address);
                    address
                })
            }
        }
    }

    pub fn value(&self, address: u32) -> Ext {
        self.program.values[address as usize]
    }

    pub fn input(&mut self, word: Ext) -> u32 {
        self.add(Kind::Inputs, inputs::PER_LINE, |_| [], &[word])
    }

    /// The address of the word's first limb. The others follow it.
    pub fn split(&mut self, word: u32) -> u32 {
        self.splits.get(&word).copied().unwrap_or_else(|| {
            let limbs: [Ext; LIMBS] = hq_layered_air::word::limbs(self.value(word)).map(Ext::from);
            let address = self.add(Kind::Split, split::PER_LINE, |_| [word], &limbs);
            self.splits.insert(word, address);
            address
        })
    }

    pub fn assert_zero(&mut self, address: u32) {
        let one = self.address(Wire::one());
        self.add(Kind::Gates, gates::PER_LINE, |own| [address, one, own], &[Ext::ZERO]);
    }

    fn gate(&mut self, [a, b, c]: [u32; 3]) -> u32 {
        let operands = [a.min(b), a.max(b), c];
        self.gates.get(&operands).copied().unwrap_or_else(|| {
            let result = self.value(a) * self.value(b) + self.value(c);
            let address = self.add(Kind::Gates, gates::PER_LINE, |_| operands, &[result]);
            self.gates.insert(operands, address);
            address
        })
    }

    /// Adds one item to a line that holds `per_line` of them, and returns its first wire's address.
    pub fn add<const N: usize>(
        &mut self,
        kind: Kind,
        per_line: usize,
        text: impl FnOnce(u32) -> [u32; N],
        values: &[Ext],
    ) -> u32 {
        let (line, items) =
            self.open[kind as usize].filter(|&(_, items)| items < per_line).unwrap_or_else(|| {
                self.program.push(kind);
                (self.program.lines.len() - 1, 0)
            });
        self.open[kind as usize] = Some((line, items + 1));
        let line = &mut self.program.lines[line];
        let address = line.address + items * values.len();
        line.text[items * N..][..N].copy_from_slice(&text(address as u32));
        self.program.values[address..][..values.len()].copy_from_slice(values);
        address as u32
    }
}

impl Ring for Wire<'_> {
    fn zero() -> Self {
        F::ZERO.into()
    }

    fn one() -> Self {
        F::ONE.into()
    }

    fn mul_add(self, factor: Self, term: Self) -> Self {
        use Wire::{At, Constant};
        match (self, factor, term) {
            (Constant(a), Constant(b), Constant(c)) => Constant(a * b + c),
            (Constant(F::ZERO), _, term) | (_, Constant(F::ZERO), term) => term,
            (Constant(F::ONE), other, Constant(F::ZERO))
            | (other, Constant(F::ONE), Constant(F::ZERO)) => other,
            (At(_, tape), ..) | (_, At(_, tape), _) | (.., At(_, tape)) => {
                let mut writing = tape.borrow_mut();
                let operands = [self, factor, term].map(|wire| writing.address(wire));
                At(writing.gate(operands), tape)
            }
        }
    }
}

impl Scalar for Wire<'_> {
    fn scale_add(self, factor: F, term: Self) -> Self {
        self.mul_add(factor.into(), term)
    }
}

impl From<F> for Wire<'_> {
    fn from(constant: F) -> Self {
        Self::Constant(constant)
    }
}

impl Add for Wire<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        other.scale_add(F::ONE, self)
    }
}

impl Sub for Wire<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        other.scale_add(F::NEG_ONE, self)
    }
}

impl Mul for Wire<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.mul_add(other, Self::zero())
    }
}
