//! From cells to a STARK: the one call of Plonky3's prover.

use hq_plonky3_air::Table;
use hq_plonky3_air::trace::Rows;
use hq_suites::KoalaSuite;
use hq_suites::koala::{Digest, F};
use p3_matrix::dense::RowMajorMatrix;
use p3_multi_stark::{ProverInstance, ProverInstances};
use p3_sumcheck::layout::Table as Columns;
use rayon::prelude::*;
use tracing::info_span;

use super::{StarkProveError, Stripes};
use crate::parameters::Parameters;
use crate::{Circuit, Shape, codec};

/// Every cell of a proof. Nothing checks them before the verifier does.
#[derive(Clone)]
pub struct Trace {
    pub suite: KoalaSuite,
    pub shape: Shape,
    /// For each of the shape's instances, one column after another.
    pub instances: Vec<(Table, Vec<F>)>,
}

impl Trace {
    pub fn new(suite: KoalaSuite, shape: Shape, rows: &Rows) -> Self {
        let instances = shape.instances().into_par_iter().map(|part| {
            (part.table, rows.columns(suite, part.table, part.start, 1 << part.log_height))
        });
        Self { suite, shape, instances: instances.collect() }
    }

    /// Proves these cells against the statement that has `digest`.
    pub fn prove(self, digest: &Digest) -> Result<Vec<u8>, StarkProveError> {
        let parameters = Parameters::of(self.shape);
        self.prove_with(parameters, digest)
    }

    /// As [`Self::prove`], with parameters that no verifier need accept.
    pub fn prove_with(
        self,
        parameters: Parameters<'_>,
        digest: &Digest,
    ) -> Result<Vec<u8>, StarkProveError> {
        let circuit = Circuit::with_parameters(self.suite, self.shape, parameters, Stripes)?;
        let (key, _) = info_span!("keys").in_scope(|| circuit.keys())?;
        let instances = circuit.airs.iter().zip(self.instances).map(|(air, (table, cells))| {
            let height = cells.len() / table.width();
            let columns = Columns::new(RowMajorMatrix::new(cells, height));
            ProverInstance::new(air, columns, &key, Circuit::<Stripes>::public_values(air, digest))
        });
        let proof = p3_multi_stark::prove(
            &circuit,
            ProverInstances::new(instances.collect()),
            Circuit::<Stripes>::ZEROCHECK_GRINDING,
            &mut circuit.transcript(digest),
        );
        Ok(codec::encode(
            &circuit,
            proof.map_err(|error| StarkProveError::Failed(error.to_string()))?,
        ))
    }
}
