//! Proves any cells at all.
//!
//! Plonky3's prover goes on past a broken constraint, but asserts that the buses balance. So on a
//! bus that does not, this prover lies: it runs the same code with that bus's counts at zero.

use std::collections::BTreeSet;

use hq_plonky3::prover::Stripes;
use hq_plonky3::{Circuit, codec};
use hq_plonky3_air::{Builder, TableAir};
use hq_suites::koala::F;
use p3_air::{Air, AirBuilder, BaseAir};
use p3_lookup::{Count, InteractionBuilder};
use p3_matrix::dense::RowMajorMatrix;
use p3_multi_stark::{ProverInstance, ProverInstances};
use p3_sumcheck::layout::Table as Columns;

use super::cells::Cells;

pub fn prove(cells: &Cells) -> Vec<u8> {
    let (trace, digest) = (cells.trace(), &cells.public);
    let muted: BTreeSet<_> = cells.unbalanced().into_iter().map(|(_, (bus, _))| bus).collect();
    if muted.is_empty() {
        return trace.prove(digest).unwrap();
    }
    let circuit = Circuit::new(trace.suite, trace.shape, Stripes).unwrap();
    let (key, _) = circuit.keys().unwrap();
    let airs: Vec<_> = circuit.airs.iter().map(|&inner| Muted { inner, buses: &muted }).collect();
    let instances = airs.iter().zip(trace.instances).map(|(air, (table, cells))| {
        let height = cells.len() / table.width();
        let public = Circuit::<Stripes>::public_values(&air.inner, digest);
        ProverInstance::new(air, Columns::new(RowMajorMatrix::new(cells, height)), &key, public)
    });
    let (instances, grinding) =
        (ProverInstances::new(instances.collect()), Circuit::<Stripes>::ZEROCHECK_GRINDING);
    let proof =
        p3_multi_stark::prove(&circuit, instances, grinding, &mut circuit.transcript(digest));
    codec::encode(&circuit, proof.unwrap())
}

/// A table, or a builder, that counts nothing on some buses.
struct Muted<'a, T> {
    inner: T,
    buses: &'a BTreeSet<String>,
}

impl BaseAir<F> for Muted<'_, TableAir> {
    fn width(&self) -> usize {
        self.inner.width()
    }

    fn num_public_values(&self) -> usize {
        self.inner.num_public_values()
    }

    fn main_next_row_columns(&self) -> Vec<usize> {
        self.inner.main_next_row_columns()
    }
}

impl<B: Builder> Air<B> for Muted<'_, TableAir> {
    fn eval(&self, builder: &mut B) {
        self.inner.eval(&mut Muted { inner: builder, buses: self.buses });
    }
}

impl<B: Builder> AirBuilder for Muted<'_, &mut B> {
    type F = F;
    type Expr = B::Expr;
    type Var = B::Var;
    type PreprocessedWindow = B::PreprocessedWindow;
    type MainWindow = B::MainWindow;
    type PublicVar = B::PublicVar;
    type PeriodicVar = B::PeriodicVar;

    fn main(&self) -> B::MainWindow {
        self.inner.main()
    }

    fn preprocessed(&self) -> &B::PreprocessedWindow {
        self.inner.preprocessed()
    }

    fn is_first_row(&self) -> B::Expr {
        self.inner.is_first_row()
    }

    fn is_last_row(&self) -> B::Expr {
        self.inner.is_last_row()
    }

    fn is_transition(&self) -> B::Expr {
        self.inner.is_transition()
    }

    fn assert_zero<I: Into<B::Expr>>(&mut self, value: I) {
        self.inner.assert_zero(value.into());
    }

    fn public_values(&self) -> &[B::PublicVar] {
        self.inner.public_values()
    }
}

impl<B: Builder> InteractionBuilder for Muted<'_, &mut B> {
    fn push_interaction<E: Into<B::Expr>>(
        &mut self,
        bus: &str,
        fields: impl IntoIterator<Item = E>,
        count: impl Into<Count<B::Expr>>,
    ) {
        let (mut count, weight) = count.into().into_parts();
        if self.buses.contains(bus) {
            // A zero of the count's degree, since the transcript takes in the degrees.
            count -= count.clone();
        }
        self.inner.push_interaction(bus, fields, Count::bounded(count, weight));
    }

    fn push_local_interaction(
        &mut self,
        _: impl IntoIterator<Item = (Vec<B::Expr>, Count<B::Expr>)>,
    ) {
        unreachable!("every bus is global")
    }
}
