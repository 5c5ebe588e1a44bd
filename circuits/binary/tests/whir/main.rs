//! The polynomial commitment: honest openings, forgeries, the transcript and the error terms.

#![cfg(feature = "prover")]

mod errors;
mod forgeries;
mod honest;
mod memory;
mod plain;
mod transcript;

use std::iter::zip;

use hq_binary::channel::{Backend, Channel, Reader, Refusal};
use hq_binary::field::{Ext, F, word};
use hq_binary::polynomial::{eq_table, evaluate};
use hq_binary::prover::Writer;
use hq_binary::whir::{Round, Tuning, Whir};
use p3_field::PrimeCharacteristicRing;

/// A true claim on random cells.
struct Opening {
    whir: Whir,
    cells: Vec<F>,
    point: Vec<Ext>,
    value: Ext,
}

impl Opening {
    fn new(whir: Whir) -> Self {
        let mut rng = fastrand::Rng::with_seed(whir.cells() as u64);
        let mut random = |count| Vec::from_iter((0..count).map(|_| F::new(rng.u64(..))));
        let (cells, coordinates) = (random(whir.cells()), random(3 * whir.variables()));
        let point: Vec<_> = coordinates.chunks(3).map(word).collect();
        let low = eq_table(&point[..8], Ext::ONE);
        let sum = |cells| zip(&low, cells).map(|(&weight, &cell): (_, &F)| weight * cell).sum();
        let sums: Vec<Ext> = cells.chunks(low.len()).map(sum).collect();
        let value = evaluate(&sums, 0, &point[8..]);
        Self { whir, cells, point, value }
    }

    fn tuned(tuning: Tuning, cells: usize) -> Self {
        Self::new(Whir::new(tuning, cells))
    }

    /// Three rounds, with missing stripes and a short one, and too few queries to be secure.
    fn toy() -> Self {
        let rows = [[4, 1, 3, 1, 8, 2], [2, 2, 3, 0, 8, 3], [3, 3, 3, 2, 7, 0]];
        Self::new(Whir::with_rounds(2_601, Round::from_rows(&rows, 12)))
    }

    fn prove(&self) -> Vec<u8> {
        let mut writer = Writer::default();
        let committed = self.whir.commit(&mut writer, &self.cells);
        self.whir.open(&mut writer, committed, &self.point);
        writer.to_bytes()
    }

    fn run<B: Backend<Value = Ext>>(&self, backend: B) -> B {
        let mut channel = Channel::new(backend);
        let commitment = self.whir.read_commitment(&mut channel);
        self.whir.check(&mut channel, commitment, &self.point, self.value);
        channel.backend
    }

    fn verify(&self, proof: &[u8]) -> Result<(), Refusal> {
        self.run(Reader::new(proof)).finish()
    }
}
