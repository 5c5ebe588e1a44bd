//! The verifier as a program: it is the pinned one, fits, binds all that it reads, and checks it.

use std::collections::{HashMap, HashSet};

use hq_plonky3::prover::Child;
use hq_plonky3::recursion::{accepted, program};
use hq_plonky3::{Circuit, MAX_CHILDREN, Shape};
use hq_plonky3_air::Table;
use hq_plonky3_air::merge::LIMBS;
use hq_plonky3_air::merge::line::Kind;
use hq_plonky3_air::merge::program::{Advice, Op, Program, Wire};
use hq_plonky3_air::merge::trace::Run;
use hq_soundness::honest::Signed;
use hq_statement::Profile;
use hq_suites::KoalaSuite;
use hq_suites::koala::{DIGEST_LEN, F};
use p3_field::PrimeCharacteristicRing;
use rayon::prelude::*;

use super::scene::SUITE;

fn inputs(program: &Program) -> impl Iterator<Item = (Wire, usize)> {
    program.ops.iter().filter_map(|(wire, op)| match op {
        Op::Gate(_, Some(Advice::Input(limbs))) => Some((*wire, *limbs)),
        _ => None,
    })
}

fn queries(program: &Program) -> impl Iterator<Item = usize> {
    program.ops.iter().filter_map(|(_, op)| match op {
        Op::Query { tree, .. } => Some(*tree),
        _ => None,
    })
}

/// The most rows that a run takes, with its queries as far apart as can be.
fn rows(program: &Program, table: Table) -> usize {
    let links = queries(program).map(|tree| program.trees[tree].links).sum();
    let branches = |(index, depth): (usize, usize)| {
        let count = queries(program).filter(|&tree| tree == index).count();
        (0..depth).map(|level| count.min(1 << level)).sum::<usize>()
    };
    match table {
        Table::Constant => program.lines_of(Kind::Constant),
        Table::Arithmetic => program.lines_of(Kind::Arithmetic),
        Table::Sponge => program.lines_of(Kind::Sponge),
        Table::Draw => program.lines_of(Kind::Draw),
        Table::Query => program.lines_of(Kind::Query),
        Table::Leaf => links,
        Table::Link => links + Kind::ALL.map(|kind| program.lines_of(kind)).iter().sum::<usize>(),
        Table::Branch => {
            program.trees.iter().map(|tree| tree.depth).enumerate().map(branches).sum()
        }
        _ => 0,
    }
}

/// The planner counts on twice a child's room, and on the largest shape for the most children.
fn assert_fits(program: &Program, name: &str) {
    for table in Table::MERGE {
        let needed = rows(program, table);
        for shape in Shape::merges() {
            let children = (shape.capacity() / 2).min(MAX_CHILDREN);
            assert!(children * needed <= shape.rows(table), "{name} in {shape}: {table:?}");
        }
    }
}

/// A prover chooses all five limbs of an input. Each must be absorbed by the transcript, forced to
/// zero, or never read. The first inputs are the statement's digest, which is absorbed as two wires.
fn assert_no_limb_is_unbound(program: &Program, name: &str) {
    let (mut absorbed, mut drawn, mut read) = (HashSet::new(), HashSet::new(), HashSet::new());
    for (own, op) in &program.ops {
        match op {
            Op::Permute(permute) => absorbed.extend(permute.rate.map(|one| (one.wire, one.index))),
            Op::Draw { challenge, .. } => _ = drawn.insert(*challenge),
            Op::Gate(wires, _) => read.extend(wires.iter().copied().filter(|wire| wire != own)),
            Op::Constant(_) | Op::Query { .. } => {}
        }
    }
    for (index, (wire, limbs)) in inputs(program).enumerate() {
        let is_bound = match index {
            ..DIGEST_LEN => drawn.contains(&wire),
            _ => {
                (0..limbs).all(|limb| absorbed.contains(&(wire, limb)))
                    && (limbs == LIMBS || !read.contains(&wire))
            }
        };
        assert!(is_bound, "{name}: input {index}");
    }
}

/// Counted from the protocol, so that no check can be deleted and the digests pinned anew.
fn assert_has_every_check(program: &Program, circuit: &Circuit<()>, name: &str) {
    let whir = &circuit.commitment.whir;
    let rounds = whir.round_parameters();
    let later = rounds.iter().enumerate();
    let folds = later.map(|(i, round)| (whir.round_folding_factor(i + 1), round.folding_pow_bits));
    let folds = folds.chain([
        (whir.round_folding_factor(0), whir.starting_folding_pow_bits()),
        (whir.final_sumcheck_rounds(), whir.final_folding_pow_bits()),
    ]);
    let last = whir.final_round_config();
    let queried = rounds.iter().chain([&last]);
    let checks = [
        ("the buses' denominator", 1),
        ("each layer of GKR", circuit.shape.bus_variables()),
        ("the zerocheck's first and last sum", 2),
        ("work before a fold", folds.filter(|&(_, bits)| bits > 0).map(|(count, _)| count).sum()),
        ("work before queries", queried.filter(|round| round.pow_bits > 0).count()),
        ("at most one skip, and not of the spare", 2 * (rounds.len() + 1)),
        ("each query of the last polynomial", last.num_queries),
        ("WHIR's last sum", 1),
    ];
    let is_check = |(_, op): &&(_, Op)| matches!(op, Op::Gate(_, Some(Advice::Assertion)));
    let expected: usize = checks.iter().map(|(_, count)| count).sum();
    assert_eq!(program.ops.iter().filter(is_check).count(), expected, "{name}: {checks:?}");
}

#[test]
fn every_program_is_pinned_fits_and_is_whole() {
    for &suite in KoalaSuite::ALL {
        let (shapes, pinned) = (Vec::from_iter(Shape::all()), accepted::programs(suite));
        assert_eq!(shapes.len(), pinned.len());
        shapes.into_par_iter().zip(pinned).for_each(|(shape, digest)| {
            let circuit = Circuit::new(suite, shape, ()).unwrap();
            let (program, name) = (program(&circuit), format!("{suite:?} {shape}"));
            assert_eq!(program.digest(), digest, "{name}: write accepted.txt again");
            assert_fits(&program, &name);
            assert_no_limb_is_unbound(&program, &name);
            assert_has_every_check(&program, &circuit, &name);
        });
    }
}

fn small_child() -> Child {
    let (statement, stark) = Signed::small_proof(crate::SYSTEM, SUITE, Profile::Balanced);
    let child = Child::new(&statement, &stark).unwrap();
    assert_eq!(Run::new(&child.program, &child.witness).failed_checks, 0);
    child
}

/// A changed message would change every later challenge, and so fail any check at all. Here the
/// transcript keeps the true one, as if the forger had been lucky, and the gates read another.
#[test]
fn every_message_is_checked_even_under_the_same_challenges() {
    let Child { program, witness, .. } = small_child();
    let mut readers = HashMap::<_, Vec<_>>::new();
    for (at, (_, op)) in program.ops.iter().enumerate() {
        if let Op::Gate(wires, None) = op {
            wires.iter().for_each(|&wire| readers.entry(wire).or_default().push(at));
        }
    }
    let all: Vec<_> = inputs(&program).collect();
    let starts =
        all.iter().scan(0, |next, (_, limbs)| Some(std::mem::replace(next, *next + limbs)));
    let cases: Vec<_> = all.iter().zip(starts).collect();
    cases.into_par_iter().for_each(|(&(wire, _), start)| {
        let (mut program, mut witness) = (program.clone(), witness.clone());
        match readers.get(&wire).filter(|_| start >= DIGEST_LEN) {
            Some(gates) => gates.iter().for_each(|&at| {
                let Op::Gate(wires, _) = &mut program.ops[at].1 else { unreachable!() };
                *wires = wires.map(|one| if one == wire { all[0].0 } else { one });
            }),
            // The digest, a root or a proof of work.
            None => witness.inputs[start] += F::ONE,
        }
        assert!(Run::new(&program, &witness).failed_checks > 0, "the input at {start}");
    });
}

/// The transcript absorbs no leaf, so a changed one fails just the check that its fold enters.
#[test]
fn every_leaf_is_checked() {
    let Child { program, witness, .. } = small_child();
    (0..witness.leaves.len()).into_par_iter().for_each(|query| {
        let mut witness = witness.clone();
        let leaf = &mut witness.leaves[query];
        let element = query % leaf.len();
        leaf[element] += F::ONE;
        assert_eq!(Run::new(&program, &witness).failed_checks, 1, "query {query}");
    });
}
