//! Behind the codec: the verifier itself refuses a decoded proof with any list or witness changed.

use hq_plonky3::merkle::{Paths, Root};
use hq_plonky3::{Circuit, Ext, Shape, codec};
use hq_soundness::honest::Signed;
use hq_statement::{Profile, StarkError};
use hq_suites::KoalaSuite;
use hq_suites::koala::F;
use p3_field::PrimeCharacteristicRing;
use p3_multi_stark::MultiStarkProof;
use p3_multilinear_util::poly::Poly;
use p3_sumcheck::{OpeningEvals, SumcheckData};
use p3_whir::{QueryOpenings, SharedProofOpening};

/// Walks every change that a proof can take, and makes the one with this number.
struct Change {
    number: usize,
    passed: usize,
    made: Option<&'static str>,
}

impl Change {
    fn offer(&mut self, name: &'static str, make: impl FnOnce()) {
        if self.passed == self.number {
            make();
            self.made = Some(name);
        }
        self.passed += 1;
    }

    fn list<T: Clone>(&mut self, name: &'static str, list: &mut Vec<T>, extra: T) {
        self.offer(name, || list.push(extra));
        if !list.is_empty() {
            self.offer(name, || drop(list.pop()));
            self.offer(name, || list.clear());
        }
    }

    fn nonempty<T: Clone>(&mut self, name: &'static str, list: &mut Vec<T>) {
        self.list(name, list, list[list.len() - 1].clone());
    }

    fn optional<T>(&mut self, name: &'static str, part: &mut Option<T>) {
        if part.is_some() {
            self.offer(name, || *part = None);
        }
    }

    fn root(&mut self, root: &mut Root) {
        self.offer("root", || *root = Root::new(vec![root[0]; 2]));
    }

    fn sumcheck(&mut self, rounds: &mut SumcheckData<F, Ext>) {
        self.list("folding rounds", &mut rounds.polynomial_evaluations, [Ext::ZERO; 2]);
        self.list("folding witnesses", &mut rounds.pow_witnesses, F::ZERO);
        for witness in &mut rounds.pow_witnesses {
            self.offer("folding witness", || *witness += F::ONE);
        }
    }

    fn rows<T: PrimeCharacteristicRing>(&mut self, opening: &mut SharedProofOpening<T, Paths>) {
        self.list("siblings", &mut opening.proof.sibling_hashes, Default::default());
        self.nonempty("queries", &mut opening.rows);
        if let Some(row) = opening.rows.last_mut() {
            // In the first commitment this is a stripe of zeros, which the bytes leave out.
            self.offer("last symbol", || *row.last_mut().unwrap() += T::ONE);
            self.list("leaf", row, T::ZERO);
        }
    }

    fn openings(&mut self, openings: &mut QueryOpenings<F, Ext, Paths>) {
        match openings {
            QueryOpenings::Base(opening) => self.rows(opening),
            QueryOpenings::Extension(opening) => self.rows(opening),
        }
    }

    fn proof(&mut self, proof: &mut MultiStarkProof<Circuit<()>>) {
        self.root(&mut proof.commitment);
        self.optional("buses", &mut proof.lookup);
        if let Some(lookup) = &mut proof.lookup {
            self.nonempty("layers", &mut lookup.layers);
            for layer in &mut lookup.layers {
                self.list("layer rounds", &mut layer.round_polys, [Ext::ZERO; 3]);
            }
        }
        self.list("zerocheck witnesses", &mut proof.sumcheck.pow_witnesses, F::ZERO);
        self.nonempty("zerocheck rounds", &mut proof.sumcheck.round_polys);
        for round in &mut proof.sumcheck.round_polys {
            self.list("zerocheck round", round, Ext::ZERO);
        }
        self.nonempty("tables", &mut proof.opening.evals);
        for table in &mut proof.opening.evals {
            let (mut current, mut next) = (table.current().to_vec(), table.next().to_vec());
            self.nonempty("columns", &mut current);
            self.list("next columns", &mut next, Ext::ZERO);
            // The type cannot hold an opening of nothing, so that one is left with a column.
            current.resize(current.len().max(1), Ext::ZERO);
            *table = OpeningEvals::new(current, next);
        }

        let whir = &mut proof.opening.whir;
        self.list("first samples", &mut whir.initial_ood_answers, Ext::ZERO);
        self.sumcheck(&mut whir.initial_sumcheck);
        self.nonempty("rounds", &mut whir.rounds);
        for round in &mut whir.rounds {
            self.optional("commitment", &mut round.commitment);
            round.commitment.iter_mut().for_each(|root| self.root(root));
            self.list("samples", &mut round.ood_answers, Ext::ZERO);
            self.offer("query witness", || round.pow_witness += F::ONE);
            self.openings(&mut round.openings);
            self.sumcheck(&mut round.sumcheck);
        }
        self.optional("last polynomial", &mut whir.final_poly);
        if let Some(poly) = &mut whir.final_poly {
            let values = poly.as_slice().to_vec();
            self.offer("last polynomial", || *poly = Poly::new(values.repeat(2)));
            self.offer("last polynomial", || {
                *poly = Poly::new(values[..values.len() / 2].to_vec())
            });
        }
        self.offer("last witness", || whir.final_pow_witness += F::ONE);
        self.openings(&mut whir.final_openings);
        self.optional("last sumcheck", &mut whir.final_sumcheck);
        whir.final_sumcheck.iter_mut().for_each(|rounds| self.sumcheck(rounds));
    }
}

#[test]
fn every_grown_or_shrunk_list_is_refused() {
    let (statement, stark) =
        Signed::small_proof(crate::SYSTEM, KoalaSuite::Poseidon2, Profile::Small);
    let circuit = Circuit::new(KoalaSuite::Poseidon2, Shape::read(&stark).unwrap(), ()).unwrap();
    for number in 0.. {
        let mut proof = codec::decode(&circuit, &stark).unwrap();
        let mut change = Change { number, passed: 0, made: None };
        change.proof(&mut proof);
        let verdict = circuit.verify(&statement, &proof);
        let Some(name) = change.made else {
            assert!(verdict.is_ok() && number > 100, "{number} changes, and then {verdict:?}");
            return;
        };
        assert!(matches!(verdict, Err(StarkError::Invalid(_))), "{number}, {name}: {verdict:?}");
    }
}
