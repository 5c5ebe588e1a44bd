//! A child proof, taken apart into what its verifier's program reads.

use hq_plonky3_air::merge::program::Program;
use hq_plonky3_air::merge::trace::{Fork, Rows, Run, Witness};
use hq_plonky3_air::records::Records;
use hq_statement::{StarkError, Statement};
use hq_suites::koala::{Digest, F};
use p3_matrix::Dimensions;

use crate::{Circuit, Shape, codec, paths, recursion, suite_of};

#[derive(Clone)]
pub struct Child {
    pub program: Program,
    pub records: Records,
    pub witness: Witness,
    /// For each commitment, the siblings on the paths of its leaves.
    pub siblings: Vec<Vec<Digest>>,
}

impl Child {
    pub fn new(statement: &Statement, stark: &[u8]) -> Result<Self, StarkError> {
        let circuit = Circuit::new(suite_of(statement)?, Shape::read(stark)?, ())?;
        Self::of_circuit(&circuit, circuit.records(statement)?, stark)
    }

    /// As [`Self::new`], with parameters and records that no verifier need accept.
    pub fn of_circuit(
        circuit: &Circuit<()>,
        records: Records,
        stark: &[u8],
    ) -> Result<Self, StarkError> {
        let mut proof = codec::decode(circuit, stark)?;
        let digest = records.digest(circuit.suite.hasher());
        let inputs = [&digest[..], &codec::messages(circuit, &mut proof)].concat();
        let openings =
            codec::openings(circuit, &proof).map(|(leaves, siblings)| (leaves, siblings.to_vec()));
        let (leaves, siblings): (Vec<_>, _) = openings.unzip();
        let witness = Witness { inputs, leaves: leaves.into_iter().flatten().collect() };
        Ok(Self { program: recursion::program(circuit), records, witness, siblings })
    }

    /// The rows of its run, with wires from `start` on, and how many of its checks fail.
    pub fn rows(&self, start: usize) -> (Rows, usize) {
        let run = Run::new(&self.program, &self.witness);
        let (mut leaves, mut forks) = (self.witness.leaves.iter().map(Vec::as_slice), Vec::new());
        for ((tree, indices), siblings) in
            self.program.trees.iter().zip(&run.indices).zip(&self.siblings)
        {
            let opened: Vec<&[F]> = leaves.by_ref().take(indices.len()).collect();
            let width = opened.first().map_or(0, |leaf| leaf.len());
            let (size, mut found) = (Dimensions { width, height: 1 << tree.depth }, Vec::new());
            paths::climb(size, indices, &opened, siblings, |depth, index, children| {
                found.push(Fork { depth, index, children });
            });
            forks.push(found);
        }
        (run.rows(start, self.records.0.len(), &forks), run.failed_checks)
    }
}
