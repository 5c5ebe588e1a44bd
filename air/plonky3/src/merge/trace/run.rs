//! Runs a program on one child, and gives every wire its value.

use hq_suites::koala::{DIGEST_LEN, Digest, F, NARROW, concat};
use p3_field::{BasedVectorSpace, Field, PrimeCharacteristicRing, PrimeField32, TwoAdicField};

use crate::merge::bus::halves;
use crate::merge::program::{Advice, Op, Permute, Program, Wire};
use crate::merge::sponge::RATE;
use crate::merge::{Ext, LIMBS, PROOF_SUITE};

/// What a program takes from the prover.
#[derive(Clone, Debug, Default)]
pub struct Witness {
    /// The elements of its inputs, in order.
    pub inputs: Vec<F>,
    /// The leaf of each query, in order.
    pub leaves: Vec<Vec<F>>,
}

/// A run goes on past a failed check, and its rows are then ones that no verifier accepts.
pub struct Run<'a> {
    pub(super) program: &'a Program,
    pub(super) leaves: &'a [Vec<F>],
    pub(super) wires: Vec<Ext>,
    /// For each tree, the indices of its queries.
    pub indices: Vec<Vec<usize>>,
    pub failed_checks: usize,
}

fn wide(limbs: &[F]) -> Ext {
    Ext::from_basis_coefficients_fn(|i| limbs.get(i).copied().unwrap_or_default())
}

impl<'a> Run<'a> {
    pub fn new(program: &'a Program, witness: &'a Witness) -> Self {
        let (wires, indices) = (Ext::zero_vec(program.wires()), vec![vec![]; program.trees.len()]);
        let mut run = Self { program, leaves: &witness.leaves, wires, indices, failed_checks: 0 };
        let (mut inputs, mut leaves) = (&witness.inputs[..], witness.leaves.iter());
        for (wire, op) in &program.ops {
            match *op {
                Op::Constant(limbs) => run.set(*wire, [wide(&limbs)]),
                Op::Gate([a, b, c], None) => run.set(*wire, [run.get(a) * run.get(b) + run.get(c)]),
                Op::Gate(_, Some(Advice::Input(limbs))) => {
                    run.set(*wire, [wide(inputs.split_off(..limbs).unwrap_or_default())]);
                }
                Op::Gate(_, Some(Advice::Inverse(of))) => {
                    run.set(*wire, [run.get(of).try_inverse().unwrap_or_default()]);
                }
                Op::Gate([.., zero], Some(Advice::Assertion)) => {
                    run.failed_checks += usize::from(!run.get(zero).is_zero());
                }
                Op::Permute(ref permute) => {
                    let mut state = run.state(permute);
                    state[RATE] += F::from_usize(permute.absorbed);
                    PROOF_SUITE.hasher().narrow.permute(&mut state);
                    let capacity = halves(&state[RATE..]).map(|half| wide(&half));
                    run.set(*wire, state[..RATE].iter().copied().map(Ext::from).chain(capacity));
                }
                Op::Draw { challenge, bits } => {
                    let challenge = run.limbs(challenge)[0];
                    let index = Ext::from_u32(challenge.as_canonical_u32() % (1 << bits));
                    run.set(*wire, [index, Ext::from_bool(challenge == F::NEG_ONE)]);
                }
                Op::Query { tree, index } => {
                    let index = run.limbs(index)[0].as_canonical_u32();
                    run.indices[tree].push(index as usize);
                    let tree = &program.trees[tree];
                    let point = F::two_adic_generator(tree.depth).exp_u64(index.into());
                    let weights = &run.wires[program.address(tree.weights)..];
                    let terms = leaves.next().into_iter().flatten().zip(weights);
                    let sum = terms.map(|(&element, &weight)| weight * element).sum();
                    run.set(*wire, [point.into(), sum]);
                }
            }
        }
        run
    }

    fn set(&mut self, first: Wire, values: impl IntoIterator<Item = Ext>) {
        let wires = &mut self.wires[self.program.address(first)..];
        wires.iter_mut().zip(values).for_each(|(wire, value)| *wire = value);
    }

    fn get(&self, wire: Wire) -> Ext {
        self.wires[self.program.address(wire)]
    }

    pub(super) fn limbs_at(&self, address: usize) -> [F; LIMBS] {
        concat(&[self.wires[address].as_basis_coefficients_slice()])
    }

    pub fn limbs(&self, wire: Wire) -> [F; LIMBS] {
        self.limbs_at(self.program.address(wire))
    }

    pub(super) fn digest_at(&self, [low, high]: [usize; 2]) -> Digest {
        concat(&[&self.limbs_at(low), &self.limbs_at(high)[..DIGEST_LEN - LIMBS]])
    }

    pub(super) fn digest(&self, wires: [Wire; 2]) -> Digest {
        self.digest_at(wires.map(|wire| self.program.address(wire)))
    }

    /// The rate and the capacity that go into a permutation.
    pub(super) fn state(&self, permute: &Permute) -> [F; NARROW] {
        let rate = permute.rate.map(|limb| self.limbs(limb.wire)[limb.index]);
        concat(&[&rate, &self.digest(permute.capacity)])
    }
}
