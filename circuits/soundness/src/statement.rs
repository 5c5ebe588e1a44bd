//! A proof holds for its own statement and suite, and for no other.

use hq_scheme::Suite;
use hq_statement::{Profile, StarkError, Statement, UncheckedClaim};
use hq_suites::koala::P;

use crate::adapter::Adapter;
use crate::honest::Signed;

/// Well-formed statements that differ from [`Signed::small`]'s in one part.
pub fn neighbours<A: Adapter>(statement: &Statement) -> Vec<Statement> {
    let mut all = Vec::new();
    let mut add = |change: &dyn Fn(&mut Statement)| {
        all.push(statement.clone());
        change(all.last_mut().unwrap());
    };
    for at in 0..32 {
        add(&|other| other.committee_id[at] ^= 0x80);
        // Downwards, so that the element stays below p.
        add(&|other| other.root[at] = other.root[at].checked_sub(1).unwrap_or(1));
        add(&|other| other.claims[1].slot ^= 1 << at);
        add(&|other| {
            let mut message = *other.claims[0].message.as_bytes();
            message[at] ^= 0x80;
            other.claims[0].message = message.into();
        });
    }
    add(&|other| other.claims[1].slot += P);
    for suite in A::suites().into_iter().filter(|&one| one != statement.suite) {
        add(&|other| other.suite = suite);
    }
    for members in [4, 5, 1 << 20] {
        add(&|other| other.members = members);
    }
    for signers in [&[0][..], &[2], &[0, 1], &[1, 2], &[0, 1, 2]] {
        add(&|other| other.claims[0].signers = signers.to_vec());
    }
    add(&|other| other.claims.truncate(1));
    add(&|other| other.claims.clear());
    add(&|other| other.claims.reverse());
    add(&|other| (other.claims[0].slot, other.claims[1].slot) = (8, 7));
    add(&|other| other.claims.push(UncheckedClaim { slot: 9, ..other.claims[1].clone() }));
    all
}

pub fn a_proof_holds_for_no_other_statement<A: Adapter>() {
    let flat = A::suites()
        .into_iter()
        .map(|suite| Signed::small_proof(A::SYSTEM, suite, Profile::Balanced));
    for (statement, stark) in flat.chain(Signed::small_merge(A::SYSTEM, A::suites()[0])) {
        let suite = statement.suite;
        for other in neighbours::<A>(&statement) {
            assert!(
                matches!(A::SYSTEM.verifier.verify(&other, &stark), Err(StarkError::Invalid(_))),
                "{other:?}"
            );
        }
        for &other in Suite::ALL.iter().filter(|&&other| other != suite) {
            assert!(
                A::SYSTEM
                    .verifier
                    .verify(&Statement { suite: other, ..statement.clone() }, &stark)
                    .is_err()
            );
        }
    }
}

/// With a signer plus p, the records and the digest would be those of the true statement.
pub fn a_statement_that_could_count_a_signature_twice_is_refused<A: Adapter>() {
    A::suites().into_iter().for_each(counts_no_signature_twice::<A>);
}

fn counts_no_signature_twice<A: Adapter>(suite: Suite) {
    let (statement, stark) = Signed::small_proof(A::SYSTEM, suite, Profile::Fast);
    let refusal = |change: &dyn Fn(&mut Statement)| {
        let mut other = statement.clone();
        change(&mut other);
        A::SYSTEM.verifier.verify(&other, &stark).unwrap_err().to_string()
    };
    let signers = |signers: &[u32]| refusal(&|other| other.claims[0].signers = signers.to_vec());
    assert_eq!(signers(&[0, 2 + P]), "the statement names a signer past its committee");
    assert_eq!(signers(&[0, 3]), "the statement names a signer past its committee");
    assert_eq!(signers(&[P, 2]), "the statement has signers that do not ascend");
    assert_eq!(signers(&[0, 0]), "the statement has signers that do not ascend");
    assert_eq!(signers(&[]), "the statement has a claim without a signer");
    let twice = refusal(&|other| other.claims.push(other.claims[0].clone()));
    assert_eq!(twice, "the statement has two claims on one slot and message");
}
