//! Every shape that the verifier accepts is secure, and the largest has the room that is promised.

use hq_committee::MAX_MEMBERS;
use hq_plonky3::parameters::Parameters;
use hq_plonky3::recursion::accepted;
use hq_plonky3::{Circuit, MAX_SIGNATURES, Shape, codec};
use hq_plonky3_air::path::GROUPS;
use hq_plonky3_air::{DEGREE, Role, Table, TableAir};
use hq_soundness::honest::Signed;
use hq_statement::{Profile, StarkError};
use hq_suites::KoalaSuite;
use hq_suites::koala::encoding::STEPS;
use hq_suites::koala::{F, P, roster};
use p3_air::symbolic::AirLayout;
use p3_lookup::InteractionSymbolicBuilder;
use p3_whir::{FoldingFactor, ProtocolParameters, SecurityAssumption, WhirConfig};
use rayon::prelude::*;

use crate::sites::{Site, tables};

#[test]
fn no_shape_has_fewer_proven_bits_than_the_weakest_which_has_120() {
    for &suite in KoalaSuite::ALL {
        let least = Circuit::new(suite, accepted::weakest(), ()).unwrap().security_bits().unwrap();
        assert!(least >= 120.0, "{suite:?}: {least}");
        Shape::all().par_bridge().for_each(|shape| {
            let report = Circuit::new(suite, shape, ()).unwrap().security().unwrap();
            let bits = report.security_bits().expect("every term is assessed");
            assert!(bits >= least, "{suite:?} {shape}: {bits}");
        });
    }
}

#[test]
fn bus_counts_cannot_wrap() {
    for table in tables() {
        let messages = Site::of(table).iter().filter(|site| site.is_message());
        assert_eq!(messages.count(), table.messages());
    }
    for shape in Shape::all() {
        let instances = shape.instances().into_iter();
        let messages: usize = instances.map(|part| part.table.messages() << part.log_height).sum();
        assert!(messages < P as usize, "{shape}");
    }
}

/// The accounting takes its degrees and counts from the symbolic pass, so that must be whole.
#[test]
fn the_accounting_sees_every_constraint_and_message() {
    for (&suite, table) in
        KoalaSuite::ALL.iter().flat_map(|suite| tables().map(move |one| (suite, one)))
    {
        let [provers, seen] = [Role::Prover, Role::Verifier].map(|role| {
            let air = TableAir { suite, table, role };
            InteractionSymbolicBuilder::<F>::from_air(&air, AirLayout::from_air::<F>(&air))
        });
        let outline = |seen: &InteractionSymbolicBuilder<F>| {
            let constraints =
                Vec::from_iter(seen.base_constraints().iter().map(|one| one.degree_multiple()));
            let messages = seen.global_interactions().iter().map(|one| {
                let cells = one.fields.iter().chain([&one.count]);
                let degrees = Vec::from_iter(cells.map(|cell| cell.degree_multiple()));
                (one.bus_name.clone(), one.count_weight, degrees)
            });
            (constraints, Vec::from_iter(messages))
        };
        assert_eq!(outline(&seen), outline(&provers), "{table:?}");
        let constraints = seen.base_constraints();
        assert_eq!(seen.global_interactions().len(), table.messages());
        assert_eq!(constraints.len() + table.messages(), Site::of(table).len());
        assert!(constraints.iter().all(|one| one.degree_multiple() <= DEGREE));
    }
}

/// Row 0 of each instance would have to end in the digest, or would start a run of its own.
#[test]
fn no_table_with_a_special_row_is_cut() {
    for shape in Shape::all() {
        let count =
            |is: fn(Table) -> bool| shape.instances().iter().filter(|part| is(part.table)).count();
        assert_eq!(count(Table::is_public), 1);
        assert!(count(|table| table == Table::Child) <= 1);
    }
}

/// The floor outranks every other verdict, so any proof will do.
#[test]
fn weak_parameters_are_refused() {
    let suite = KoalaSuite::Poseidon2;
    let (statement, stark) = Signed::small_proof(crate::SYSTEM, suite, Profile::Fast);
    let mut circuit = Circuit::new(suite, Shape::read(&stark).unwrap(), ()).unwrap();
    let proof = codec::decode(&circuit, &stark).unwrap();
    let refused = |circuit: &Circuit<()>| {
        let verdict = circuit.verify(&statement, &proof);
        assert!(matches!(verdict, Err(StarkError::TooWeak(bits)) if bits < 120.0), "{verdict:?}");
    };

    // At a low rate the list of close codewords grows, and the buses' term with it.
    let largest = Shape::flat().max_by_key(Shape::cells).unwrap();
    let low_rate = Parameters { grinding_bits: 30, rounds: &[(6, 10), (8, 4), (10, 4), (12, 4)] };
    refused(&Circuit::with_parameters(suite, largest, low_rate, ()).unwrap());

    // 120 bits for each term compose to fewer.
    let Parameters { grinding_bits, rounds } = Parameters::of(circuit.shape);
    let (rates, folds): (Vec<_>, _) = rounds.iter().copied().unzip();
    let each_term = ProtocolParameters {
        starting_log_inv_rate: rates[0],
        round_log_inv_rates: rates[1..].to_vec(),
        folding_factor: FoldingFactor::PerRound(folds),
        soundness_type: SecurityAssumption::JohnsonBound,
        security_level: 120,
        pow_bits: grinding_bits,
    };
    circuit.commitment.whir = WhirConfig::new(circuit.shape.variables(), each_term).unwrap();
    refused(&circuit);
}

/// The rows of XMSS signatures at `slots` slots, with signers as far apart as can be.
fn xmss_rows(signatures: usize, slots: usize, members: usize, table: Table) -> usize {
    let nodes = (0..roster::depth(members)).map(|depth| signatures.min(1 << depth)).sum();
    let records = 2 + signatures + slots * (1 + GROUPS);
    match table {
        Table::Chain => STEPS * signatures,
        Table::Hash => (58 + 1) * signatures + records + nodes,
        Table::Wots => signatures,
        Table::Path => GROUPS * signatures,
        Table::Bpqs => 0,
        Table::Roster => nodes,
        Table::Statement => records,
        _ => unreachable!("a table of merged proofs"),
    }
}

#[test]
fn the_most_xmss_signatures_fit_whatever_the_committee_and_slots() {
    let rows = crate::rows_of(&Signed::small(KoalaSuite::Poseidon2));
    Table::FLAT
        .into_iter()
        .for_each(|table| assert_eq!(rows.len(table), xmss_rows(3, 2, 3, table)));
    assert_eq!(MAX_SIGNATURES, 4096);
    // Every count grows with each argument, so the worst case stands for all.
    let worst = |table| xmss_rows(MAX_SIGNATURES, MAX_SIGNATURES, MAX_MEMBERS, table);
    for &profile in Profile::ALL {
        assert!(Shape::smallest(profile, worst).is_some(), "{profile}");
    }
}
