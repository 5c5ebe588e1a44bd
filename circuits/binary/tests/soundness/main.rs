//! The shared soundness tests through an adapter, and those that are particular to this circuit.

mod cells;
mod flaws;
mod forger;
mod forgeries;
mod honest;
mod links;
mod messages;
mod mutation;
mod objections;
mod rings;
mod search;
mod shapes;
mod spy;
mod tasks;
mod transcript;

use hq_binary::Shape;
use hq_binary::field::F;
use hq_binary::prover::SYSTEM;
use hq_binary_air::layout::TableId;
use hq_binary_air::trace::{Objection, Sent, Sheet};
use hq_soundness::adapter::{Adapter, Forged, Probe};
use hq_soundness::attack::Attack;
use hq_soundness::forgery::Forgery;
use hq_soundness::honest::Signed;
use hq_statement::{ProofSystem, StarkError};
use hq_suites::Suite;
use hq_suites::keccak::Layer;

use self::cells::Cells;

hq_soundness::shared_tests!(without bpqs crate::Cells);

impl Adapter for Cells {
    const SYSTEM: ProofSystem = SYSTEM;
    type Cell = F;
    type Place = (TableId, usize);
    type Constraint = Objection;
    type Sent = Sent;

    fn suites() -> Vec<Suite> {
        vec![Suite::Keccak]
    }

    /// Both tables have padding.
    fn every_rule(_: Suite) -> Signed {
        honest::padded().clone()
    }

    fn honest(signed: &Signed) -> Self {
        Self::of(signed)
    }

    /// `forgeries` tries the same flaws in the bottom layer.
    fn forge(_: Suite, forgery: &Forgery) -> Forged<Self> {
        flaws::forge(forgery, Layer::Top)
    }

    fn complaints(&self) -> Vec<String> {
        let mut names = Vec::from_iter(self.trace.objections().into_iter().map(objections::name));
        names.sort_unstable();
        names.dedup();
        names
    }

    fn objections_to(attack: Attack) -> &'static str {
        objections::to(attack)
    }

    fn prove(&self) -> Vec<u8> {
        self.circuit().prove(&self.statement, &self.trace)
    }

    fn refusal(&self) -> String {
        objections::refusal(*self.trace.objections().first().expect("the cells have a flaw"))
    }

    fn constraints() -> Vec<Objection> {
        let products =
            TableId::ALL.into_iter().flat_map(|id| id.table().products.iter().enumerate());
        products.map(|(index, product)| Objection::Product { index, name: product.name }).collect()
    }

    /// Here −1 is 1, so 2 takes its place.
    fn changes() -> [F; 3] {
        [1, 2, 0x9e37_79b9_7f4a_7c15].map(F::new)
    }

    fn probes(&self) -> Vec<Probe<Self>> {
        TableId::ALL.into_iter().flat_map(|id| self.probes_of(id)).collect()
    }

    fn judge(&self, (id, number): Self::Place, columns: &[F]) -> (Vec<Objection>, Sent) {
        let (mut row, mut sent) = (self.trace.rows[id as usize][number].clone(), Sent::default());
        row.cells[id.table().columns()].copy_from_slice(columns);
        for slot in 0..id.table().slots.len() {
            row.hash(slot);
        }
        row.send(&mut sent);
        (row.broken_products().collect(), sent)
    }

    fn shape_names() -> Vec<Vec<u8>> {
        Shape::all().map(|shape| shape.to_bytes().into()).collect()
    }

    fn header_bytes(_: Suite, _: &[u8]) -> usize {
        Shape::BYTES
    }

    fn refuses_the_length(refusal: &StarkError) -> bool {
        matches!(refusal, StarkError::Length { .. })
    }
}
