//! The shared soundness tests through an adapter, and those that are particular to these tables.

mod capacity;
mod carries;
mod cells;
mod dishonest;
mod forger;
mod forgeries;
mod free_cells;
mod merge;
mod mutation;
mod objections;
mod proof_bytes;
mod proof_lists;
mod shapes;
mod sites;
mod transcript;

use hq_plonky3::prover::SYSTEM;
use hq_plonky3::{Circuit, Shape};
use hq_plonky3_air::Table;
use hq_plonky3_air::trace::Rows;
use hq_soundness::adapter::{Adapter, Forged, Probe};
use hq_soundness::attack::Attack;
use hq_soundness::forgery::{Forgery, carrying_slot};
use hq_soundness::honest::Signed;
use hq_statement::{ProofSystem, StarkError};
use hq_suites::koala::F;
use hq_suites::{KoalaSuite, Suite};
use p3_field::{Field, PrimeCharacteristicRing};
use p3_multi_stark::zerocheck::ZerocheckError;

use self::cells::Cells;
use self::sites::Site;

hq_soundness::shared_tests!(crate::Cells);

fn koala(suite: Suite) -> KoalaSuite {
    KoalaSuite::of(suite).unwrap()
}

fn rows_of(signed: &Signed) -> Rows {
    hq_plonky3::prover::rows(&signed.statement, &signed.committee, &signed.signatures()).unwrap()
}

impl Adapter for Cells {
    const SYSTEM: ProofSystem = SYSTEM;
    type Cell = F;
    type Place = (Table, usize);
    type Constraint = Site;
    type Sent = Vec<(Site, cells::Fact, F)>;

    fn suites() -> Vec<Suite> {
        KoalaSuite::ALL.iter().map(|&suite| suite.into()).collect()
    }

    /// With a chain whose tweak carries.
    fn every_rule(suite: Suite) -> Signed {
        let xmss = carries::whole_chain(koala(suite), 1 << 40, carrying_slot(0, 4, 9), 0);
        Signed::with_every_bpqs_rule(suite, xmss)
    }

    fn honest(signed: &Signed) -> Self {
        let rows = rows_of(signed);
        Self::new(koala(signed.statement.suite), &rows, rows.statement[0].after)
    }

    fn forge(suite: Suite, forgery: &Forgery) -> Forged<Self> {
        forger::forge(koala(suite), forgery)
    }

    /// A table, a name, and which of that name unless it is only the first.
    fn complaints(&self) -> Vec<String> {
        let name = |sites: &[Site]| {
            let (Site(table, name, _), all) = (sites[0], sites.iter().map(|site| site.2));
            let which = all.fold(String::new(), |which, index| format!("{which} {index}"));
            format!("{table:?} {name}{}", if which == " 0" { "" } else { &which })
        };
        let sites = Vec::from_iter(self.objections());
        sites.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).map(name).collect()
    }

    fn objections_to(attack: Attack) -> &'static str {
        objections::to(attack)
    }

    fn prove(&self) -> Vec<u8> {
        dishonest::prove(self)
    }

    /// The last check of all: the constraints and messages on the opened cells.
    fn refusal() -> String {
        format!("zerocheck: {}", ZerocheckError::FinalSumMismatch)
    }

    fn constraints() -> Vec<Site> {
        let all = Table::FLAT.into_iter().flat_map(Site::of).copied();
        all.filter(|site| !site.is_message()).collect()
    }

    fn changes() -> [F; 3] {
        [F::ONE, F::NEG_ONE, F::GENERATOR.exp_u64(99)]
    }

    fn probes(&self) -> Vec<Probe<Self>> {
        Table::FLAT.into_iter().flat_map(|table| free_cells::probes(self, table)).collect()
    }

    fn judge(&self, (table, at): Self::Place, row: &[F]) -> (Vec<Site>, Self::Sent) {
        let cells::Verdict { broken, sent } = self.verdict(table, at, row);
        (broken, sent)
    }

    fn shape_names() -> Vec<Vec<u8>> {
        Shape::all().map(|shape| shape.to_bytes().to_vec()).collect()
    }

    fn header_bytes(suite: Suite, stark: &[u8]) -> usize {
        let circuit = Circuit::new(koala(suite), Shape::read(stark).unwrap(), ()).unwrap();
        Shape::BYTES + 2 * (circuit.commitment.whir.n_rounds() + 1)
    }

    fn refuses_the_length(refusal: &StarkError) -> bool {
        matches!(refusal, StarkError::Length { .. })
    }
}
