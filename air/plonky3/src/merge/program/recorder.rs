//! Records a program from ordinary code that computes with [`Value`]s.
//!
//! Plonky3's builders need values that are `Copy` and have operators, so the program under
//! construction belongs to the thread. Recording must not move between threads.

use std::cell::RefCell;
use std::collections::HashMap;

use hq_suites::koala::{DIGEST_LEN, F};
use p3_field::PrimeCharacteristicRing;

use super::{Advice, Kind, Limb, Op, Permute, Program, RATE, Tree, Value, Wire};
use crate::merge::leaf;

#[derive(Default)]
struct Recorder {
    program: Program,
    constants: HashMap<[F; 3], Wire>,
    gates: HashMap<[Wire; 3], Wire>,
}

thread_local! {
    static RECORDER: RefCell<Recorder> = RefCell::default();
}

impl Program {
    /// Records what `body` does. It returns the digest of the statement that it has verified.
    pub fn record(body: impl FnOnce() -> [Value; 2]) -> Self {
        RECORDER.take();
        let digest = body().map(Value::wire);
        let (zero, one) = (Value::ZERO.wire(), Value::ONE.wire());
        let lacks = |kind: Kind, more: usize| {
            !(next(kind).index as usize + more).is_multiple_of(kind.wires())
        };
        while lacks(Kind::Constant, 0) {
            push(Kind::Constant, 1, Op::Constant([F::ZERO; 3]));
        }
        // The child table finds the digest on a program's last two wires.
        while lacks(Kind::Arithmetic, digest.len()) {
            new_gate([zero; 3]);
        }
        for half in digest {
            new_gate([one, half, zero]);
        }
        RECORDER.take().program
    }
}

fn next(kind: Kind) -> Wire {
    RECORDER.with_borrow(|recorder| Wire { kind, index: recorder.program.wires[kind as usize] })
}

fn push(kind: Kind, wires: usize, op: Op) -> Wire {
    let wire = next(kind);
    RECORDER.with_borrow_mut(|Recorder { program, .. }| {
        program.wires[kind as usize] += wires as u32;
        program.ops.push((wire, op));
    });
    wire
}

/// A line of its own, and all its wires.
fn line<const N: usize>(kind: Kind, op: Op) -> [Value; N] {
    let first = push(kind, N, op);
    std::array::from_fn(|i| Wire { kind, index: first.index + i as u32 }.into())
}

fn new_gate(operands: [Wire; 3]) -> Wire {
    push(Kind::Arithmetic, 1, Op::Gate(operands, None))
}

/// The wire that is `a · b + c`. Equal gates are one.
pub(super) fn gate(a: Wire, b: Wire, c: Wire) -> Wire {
    let operands = [a.min(b), a.max(b), c];
    RECORDER.with_borrow(|recorder| recorder.gates.get(&operands).copied()).unwrap_or_else(|| {
        let wire = new_gate(operands);
        RECORDER.with_borrow_mut(|recorder| recorder.gates.insert(operands, wire));
        wire
    })
}

/// The wire whose first three limbs these are.
pub fn constants(limbs: [F; 3]) -> Wire {
    RECORDER.with_borrow(|recorder| recorder.constants.get(&limbs).copied()).unwrap_or_else(|| {
        let wire = push(Kind::Constant, 1, Op::Constant(limbs));
        RECORDER.with_borrow_mut(|recorder| recorder.constants.insert(limbs, wire));
        wire
    })
}

/// The gate `x = 1 · x + zero`.
fn free(zero: Value, advice: Advice) -> Value {
    let (one, zero) = (Value::ONE.wire(), zero.wire());
    push(Kind::Arithmetic, 1, Op::Gate([one, next(Kind::Arithmetic), zero], Some(advice))).into()
}

/// A wire of the prover's choice. An honest one has the next `limbs` elements of the child's proof.
pub fn input(limbs: usize) -> Value {
    free(Value::ZERO, Advice::Input(limbs))
}

pub fn assert_zero(value: Value) {
    free(value, Advice::Assertion);
}

/// Also asserts that `value` is not zero.
pub fn inverse(value: Value) -> Value {
    let inverse = free(Value::ZERO, Advice::Inverse(value.wire()));
    assert_zero(value * inverse - F::ONE);
    inverse
}

/// One permutation of a sponge: the rate's elements, and the capacity.
pub fn permute(
    rate: [Limb; RATE],
    capacity: [Value; 2],
    absorbed: usize,
) -> ([Value; RATE], [Value; 2]) {
    let op = Op::Permute(Box::new(Permute { rate, capacity: capacity.map(Value::wire), absorbed }));
    let [rate @ .., low, high] = line::<{ Kind::Sponge.wires() }>(Kind::Sponge, op);
    (rate, [low, high])
}

/// The low `bits` bits of a base element, and whether it is p − 1.
pub fn draw(challenge: Value, bits: usize) -> [Value; Kind::Draw.wires()] {
    line(Kind::Draw, Op::Draw { challenge: challenge.wire(), bits })
}

/// Names a commitment whose leaves have one element for each weight.
pub fn tree(root: [Value; 2], depth: usize, weights: &[Value]) -> usize {
    let (links, zero) = (leaf::links(weights.len()), Value::ZERO.wire());
    let mut factors: Vec<_> = weights.iter().map(|weight| weight.factors()).collect();
    // What the last link has past the leaf's end does not count in the fold.
    factors.resize(DIGEST_LEN + links * leaf::RATE, [zero; 2]);
    let (root, weights) = (root.map(Value::wire), next(Kind::Arithmetic));
    for [a, b] in factors {
        new_gate([a, b, zero]);
    }
    RECORDER.with_borrow_mut(|Recorder { program, .. }| {
        program.trees.push(Tree { root, depth, links, weights });
        program.trees.len() - 1
    })
}

/// The point of leaf `index`, and the sum of its elements times the tree's weights.
pub fn query(tree: usize, index: Value) -> [Value; Kind::Query.wires()] {
    line(Kind::Query, Op::Query { tree, index: index.wire() })
}
