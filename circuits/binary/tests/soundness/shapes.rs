//! Every shape is secure, and every statement within the limit has one.

use hq_binary::whir::ProximityBound;
use hq_binary::{Binary, Circuit, MAX_SIGNATURES, Shape};
use hq_binary_air::layout::TableId;
use hq_committee::MAX_MEMBERS;
use hq_soundness::honest::Signed;
use hq_statement::{Claim, MalformedProof, Profile, StarkError, UncheckedClaim, Verifier};
use hq_suites::Suite;

#[test]
fn every_shape_has_120_proven_bits() {
    for shape in Shape::all() {
        let bits = Circuit::new(shape).bits(ProximityBound::Current);
        assert!(bits >= 120.0, "{shape}: {bits}");
    }
}

#[test]
fn a_shape_has_one_name_and_nothing_else_has_any() {
    let names = (0..=3).flat_map(|profile| {
        let sizes = (0..=20)
            .chain([31, 32, 64, 255])
            .flat_map(|log| (0..5000).map(move |size| (log, size)));
        sizes.map(move |(log, size): (u8, u16)| [profile, log, size as u8, (size >> 8) as u8])
    });
    let read = names.filter_map(|name| Some((name, Shape::read(&name).ok()?)));
    let count = read.inspect(|(name, shape)| assert_eq!(*name, shape.to_bytes())).count();
    assert_eq!(count, Shape::all().count());
}

#[test]
fn the_instances_of_a_table_number_its_rows_once_each() {
    for shape in Shape::all() {
        let mut next = [0; TableId::ALL.len()];
        for instance in shape.layout().instances {
            assert_eq!(instance.first_row, next[instance.id as usize], "{shape}");
            next[instance.id as usize] += 1 << instance.log_rows;
        }
        assert_eq!(next, shape.heights(), "{shape}");
    }
}

#[test]
fn less_than_one_row_in_sixteen_is_padding() {
    for signatures in 1..=MAX_SIGNATURES {
        let [capacity, _] = Shape::holding(Profile::Fast, [signatures, 0]).unwrap().heights();
        assert!((signatures..=signatures + signatures / 16).contains(&capacity), "{signatures}");
    }
}

/// Signers as far apart as they can be, with a claim each.
#[test]
fn any_statement_up_to_the_limit_has_a_shape_that_refuses_a_false_proof() {
    let mut statement = Signed::small(Suite::Keccak).statement;
    statement.members = MAX_MEMBERS as u32;
    for count in [1, 2, 3, 31, 1000, MAX_SIGNATURES] {
        let claim = |slot: u32| {
            let signers = vec![slot.reverse_bits() >> (32 - MAX_MEMBERS.ilog2())];
            UncheckedClaim { slot, message: [0; 32].into(), signers }
        };
        statement.claims = (0..count as u32).map(claim).collect();
        let rows = hq_binary::boundary(&statement).unwrap().rows();
        let mut stark = Vec::from(Shape::holding(Profile::Fast, rows).unwrap().to_bytes());
        // Products of zero balance, so this proof gets past the first checks.
        stark.resize(1 << 20, 0);
        assert!(matches!(Binary.verify(&statement, &stark), Err(StarkError::Invalid(_))));
    }
}

#[test]
fn one_signer_too_many_is_refused_by_name() {
    let (found, room) = (MAX_SIGNATURES + 1, MAX_SIGNATURES);
    let claim = |signers: usize| [Claim::new(0, [0; 32].into(), 0..signers as u32).unwrap()];
    assert_eq!(Binary.check_size(&claim(room)), Ok(()));
    assert_eq!(Binary.check_size(&claim(found)), Err(MalformedProof::TooManySignatures(room)));
    let mut statement = Signed::small(Suite::Keccak).statement;
    statement.claims[0].signers = (0..room as u32).collect();
    assert_eq!(Binary.verify(&statement, &[]), Err(StarkError::TooManySigners { found, room }));
}
