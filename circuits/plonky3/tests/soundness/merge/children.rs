//! False merges of real proofs, made past every check on input, proved, and refused.

use hq_plonky3::parameters::Parameters;
use hq_plonky3::prover::Child;
use hq_plonky3::recursion::{self, accepted};
use hq_plonky3::{Circuit, Shape, verify};
use hq_plonky3_air::records::Records;
use hq_soundness::adapter::{Adapter, Forged};
use hq_soundness::forgery::{Flaw, Forgery, Outsider, Unsigned};
use hq_soundness::honest::Signed;
use hq_statement::{Profile, StarkError, Statement};
use hq_suites::KoalaSuite;
use hq_suites::koala::{DIGEST_LEN, F};
use p3_field::PrimeCharacteristicRing;

use super::scene::{self, SUITE};
use crate::cells::Cells;

/// Members 0 and 2 at one slot, and member 1 at the next.
fn small(suite: KoalaSuite) -> (Statement, Child) {
    let (statement, stark) = Signed::small_proof(crate::SYSTEM, suite, Profile::Balanced);
    let child = Child::new(&statement, &stark).unwrap();
    (statement, child)
}

fn merge(statement: Statement, child: Child) -> Forged<Cells> {
    let suite = crate::koala(statement.suite);
    let own = Records::merged(&statement, &accepted::programs(suite)).unwrap();
    let cells = scene::cells(suite, &own, &[child]);
    Forged { statement, cells, is_true: false }
}

/// Whichever other sites the child upsets, `table` has a message that is not provided.
#[track_caller]
fn refused_by(table: &str, forged: &Forged<Cells>, case: &str) {
    let objections = forged.cells.complaints();
    assert!(objections.iter().any(|one| one.starts_with(table)), "{case}: {objections:?}");
    forged.assert_refused(&objections.join(", "), case);
}

#[test]
fn a_true_merge_has_the_bits_of_the_weakest_shape() {
    for &suite in KoalaSuite::ALL {
        let (statement, child) = small(suite);
        let Forged { statement, cells, .. } = merge(statement, child);
        assert_eq!(cells.complaints(), [""; 0]);
        let weakest = Circuit::new(suite, accepted::weakest(), ()).unwrap();
        assert_eq!(verify(&statement, &cells.prove()), weakest.security_bits());
    }
}

/// [`super::programs`] changes every message and leaf in turn, without a proof.
#[test]
fn a_tampered_child() {
    let (statement, child) = small(SUITE);
    let inputs = child.witness.inputs.len();
    let parts = [
        ("the commitment", DIGEST_LEN),
        ("the buses' proof", 2 * DIGEST_LEN),
        ("a column's value", inputs / 2),
        ("the last sumcheck", inputs - 1),
    ];
    let tampered = |change: &dyn Fn(&mut Child)| {
        let mut child = child.clone();
        change(&mut child);
        merge(statement.clone(), child)
    };
    for (part, at) in parts {
        let forged = tampered(&|child| child.witness.inputs[at] += F::ONE);
        refused_by("Arithmetic require wire", &forged, part);
    }
    let forged = tampered(&|child| child.witness.leaves[0][0] += F::ONE);
    refused_by("Arithmetic require wire", &forged, "a leaf");
    let forged = tampered(&|child| child.siblings[1][0][0] += F::ONE);
    refused_by("Branch require node", &forged, "a sibling");
}

/// The child's prover has run as it should, on cells with a broken constraint or an unbalanced bus.
#[test]
fn a_child_that_proves_a_forgery() {
    for flaw in [Flaw::Outsider(Outsider::PaddingRoot), Flaw::Unsigned(Unsigned::Plain)] {
        let Forged { statement, cells, .. } = Cells::forge(SUITE.into(), &Forgery::xmss(flaw));
        let child = Child::new(&statement, &cells.prove()).unwrap();
        assert_eq!(child.rows(0).1, 1, "only the zerocheck's last check fails");
        refused_by("Arithmetic require wire", &merge(statement, child), "a forged child");
    }
}

#[test]
fn a_child_of_a_weaker_or_unknown_shape() {
    let signed = Signed::small(SUITE);
    let (statement, cells) = (&signed.statement, Cells::honest(&signed));
    let trace = cells.trace();
    let (shape, listed) = (trace.shape, Parameters::of(trace.shape));
    let other = Parameters { grinding_bits: listed.grinding_bits + 1, ..listed };
    let stark = trace.prove_with(other, &cells.public).unwrap();
    let mut circuit = Circuit::with_parameters(SUITE, shape, other, ()).unwrap();
    let mut child = Child::of_circuit(&circuit, Records::new(statement).unwrap(), &stark).unwrap();
    merge(statement.clone(), child.clone())
        .assert_refused("Child require program", "fewer queries");

    // Nor does it pass under the program of the shape that it names.
    circuit = Circuit::new(SUITE, shape, ()).unwrap();
    child.program = recursion::program(&circuit);
    assert!(child.rows(0).1 > 0);

    let unknown = [&[0xff; Shape::BYTES], &stark[Shape::BYTES..]].concat();
    assert!(matches!(Child::new(statement, &unknown), Err(StarkError::UnknownShape)));
}

/// The forger's own list has a program that checks nothing, so the merge under it is in order.
#[test]
fn a_child_that_took_its_own_child_on_trust() {
    let mut statement = Signed::small(SUITE).statement;
    statement.claims.truncate(1);
    let unchecked = scene::echo(Records::new(&statement).unwrap());
    merge(statement.clone(), unchecked.clone())
        .assert_refused("Child require program", "unchecked");

    let programs = [accepted::programs(SUITE), vec![unchecked.program.digest()]].concat();
    let records = Records::merged(&statement, &programs).unwrap();
    let stark = scene::cells(SUITE, &records, &[unchecked]).prove();
    assert!(matches!(verify(&statement, &stark), Err(StarkError::Invalid(_))));
    let circuit = Circuit::new(SUITE, Shape::read(&stark).unwrap(), ()).unwrap();
    let child = Child::of_circuit(&circuit, records, &stark).unwrap();
    merge(statement, child).assert_refused("Inherited not a program", "a grandchild");
}

#[track_caller]
fn misstated(suite: KoalaSuite, objections: &str, change: impl FnOnce(&mut Statement)) {
    let (mut statement, child) = small(suite);
    change(&mut statement);
    let mut forged = merge(statement, child);
    forged.cells.balance();
    forged.assert_refused(objections, "misstated");
}

#[test]
fn a_child_of_another_committee() {
    // The same keys with other weights have the same root.
    misstated(SUITE, "Inherited not the committee", |statement| {
        statement.claims.truncate(1);
        statement.committee_id[0] ^= 1;
    });
    misstated(SUITE, "Inherited not the committee", |statement| {
        statement.claims.truncate(1);
        statement.root[0] ^= 1;
    });
}

#[test]
fn a_bit_that_no_child_has() {
    for &suite in KoalaSuite::ALL {
        misstated(suite, "Merged require union", |own| own.claims[0].signers = vec![0, 1, 2]);
    }
}

#[test]
fn a_claim_moved_to_another_message_or_slot() {
    misstated(SUITE, "Merged require union", |own| own.claims[0].message = [0x42; 32].into());
    misstated(SUITE, "Merged require union", |own| {
        own.claims.truncate(1);
        own.claims[0].slot += 1;
    });
}
