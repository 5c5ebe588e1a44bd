//! A straight-line program over wires: its operations, and the lines that they make.

mod recorder;
mod value;

use hq_suites::koala::{DIGEST_LEN, Digest, F, WIDE, concat};
use p3_field::{PrimeCharacteristicRing, TwoAdicField};

pub use self::recorder::{assert_zero, constants, draw, input, inverse, permute, query, tree};
pub use self::value::Value;
use super::line::{Kind, OPERANDS};
use super::sponge::RATE;
use super::{LIMBS, PROOF_SUITE};

/// The `index`th wire that lines of one kind own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Wire {
    kind: Kind,
    index: u32,
}

/// One base element of a wire.
#[derive(Clone, Copy, Debug)]
pub struct Limb {
    pub wire: Wire,
    pub index: usize,
}

/// Where the prover finds the value of a gate that reads its own wire.
#[derive(Clone, Copy, Debug)]
pub enum Advice {
    /// The next so many elements of the child's messages.
    Input(usize),
    Inverse(Wire),
    /// Any value will do, if the gate adds zero.
    Assertion,
}

/// A commitment of the child, and how its leaves are folded.
#[derive(Clone, Copy, Debug)]
pub struct Tree {
    pub root: [Wire; 2],
    pub depth: usize,
    pub links: usize,
    /// The first of one wire for each element that the links take.
    pub weights: Wire,
}

#[derive(Clone, Debug)]
pub enum Op {
    Constant([F; 3]),
    Gate([Wire; 3], Option<Advice>),
    Permute(Box<Permute>),
    Draw { challenge: Wire, bits: usize },
    Query { tree: usize, index: Wire },
}

#[derive(Clone, Debug)]
pub struct Permute {
    pub rate: [Limb; RATE],
    pub capacity: [Wire; 2],
    pub absorbed: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Each with its first wire, in an order in which they can be computed.
    pub ops: Vec<(Wire, Op)>,
    pub trees: Vec<Tree>,
    /// The wires of each kind.
    wires: [u32; Kind::ALL.len()],
}

/// One line, as it is hashed.
#[derive(Clone, Copy, Debug)]
pub struct Text {
    pub kind: Kind,
    pub at: usize,
    pub operands: [F; OPERANDS],
}

impl Program {
    pub fn address(&self, wire: Wire) -> usize {
        (self.wires[..wire.kind as usize].iter().sum::<u32>() + wire.index) as usize
    }

    pub fn wires(&self) -> usize {
        self.wires.iter().sum::<u32>() as usize
    }

    pub const fn lines_of(&self, kind: Kind) -> usize {
        self.wires[kind as usize] as usize / kind.wires()
    }

    /// The line that sets `wire`, counted among those of its kind, and the wire's place in it.
    pub const fn place(wire: Wire) -> (usize, usize) {
        (wire.index as usize / wire.kind.wires(), wire.index as usize % wire.kind.wires())
    }

    /// The lines of each kind.
    pub fn text(&self) -> [Vec<Text>; Kind::ALL.len()] {
        let mut text = Kind::ALL.map(|kind| Vec::with_capacity(self.lines_of(kind)));
        for (wire, op) in &self.ops {
            let (kind, (line, place)) = (wire.kind, Self::place(*wire));
            let (lines, at) = (&mut text[kind as usize], self.address(*wire) - place);
            lines.extend((place == 0).then_some(Text { kind, at, operands: [F::ZERO; OPERANDS] }));
            let operands = &mut lines[line].operands;
            let offset = |wire| F::from_usize(self.address(wire)) - F::from_usize(at);
            match *op {
                Op::Constant(limbs) => operands[3 * place..][..3].copy_from_slice(&limbs),
                Op::Gate(wires, _) => {
                    operands[3 * place..][..3].copy_from_slice(&wires.map(offset))
                }
                Op::Permute(ref permute) => {
                    let Permute { rate, capacity, absorbed } = **permute;
                    let limbs = rate.iter().fold(0, |number, limb| number * LIMBS + limb.index);
                    let (rate, rest) = (rate.map(|limb| offset(limb.wire)), [absorbed, limbs]);
                    *operands = concat(&[&rate, &capacity.map(offset), &rest.map(F::from_usize)]);
                }
                Op::Draw { challenge, bits } => {
                    *operands = concat(&[&[offset(challenge), F::from_usize(bits)]]);
                }
                Op::Query { tree, index } => {
                    let Tree { root: [low, high], depth, links, weights } = self.trees[tree];
                    let (wires, sizes) = ([low, high, index, weights], [links, depth]);
                    let generator = [F::two_adic_generator(depth)];
                    *operands =
                        concat(&[&wires.map(offset), &sizes.map(F::from_usize), &generator]);
                }
            }
        }
        text
    }

    /// Each line, what is compressed to absorb it, and the digest after it.
    pub fn hashed(&self) -> impl Iterator<Item = (Text, [F; WIDE], Digest)> {
        self.text().into_iter().flatten().scan([F::ZERO; DIGEST_LEN], |digest, line| {
            let input = line.kind.absorb_input(digest, &line.operands);
            *digest = PROOF_SUITE.hasher().wide.compress(&input);
            Some((line, input, *digest))
        })
    }

    /// What names the program in a statement.
    pub fn digest(&self) -> Digest {
        self.hashed().last().map(|(.., digest)| digest).unwrap_or_default()
    }
}
