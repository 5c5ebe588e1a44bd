//! No constraint or message can be deleted unnoticed.
//!
//! If one site alone objects to some cells, the tables without it accept them. So a forgery for
//! each site is the same as deleting each in turn, and needs no rebuild.

use std::collections::BTreeSet;

use hq_columns::Columns;
use hq_plonky3::verify;
use hq_plonky3_air::rounds::{NARROW_CHECKPOINTS, WIDE_CHECKPOINTS};
use hq_plonky3_air::trace::Rows;
use hq_plonky3_air::wots::REMAINDER_WEIGHTS;
use hq_plonky3_air::{Table, bpqs, chain, path, records, statement, wots};
use hq_soundness::adapter::Adapter;
use hq_soundness::forgery::Rule::{Certify, Climb, Join, Last, PairLeft, Xmss};
use hq_soundness::forgery::{
    At, Bpqs, Chain, Encoding, Flaw, Forgery, Leaf, Link, Outsider, Path, TOP, Unsigned,
    carrying_slot,
};
use hq_statement::StarkError;
use hq_suites::KoalaSuite;
use hq_suites::koala::encoding::{CHAINS, HASH_LEN};
use hq_suites::koala::wots::LEAF_BLOCKS;
use hq_suites::koala::{DIGEST_LEN, Digest, F};
use p3_field::PrimeCharacteristicRing;
use rayon::prelude::*;

use super::cells::{Cells, padding};
use super::forger::forge;
use super::sites::Site;

fn xmss_forgeries() -> Vec<Forgery> {
    let mut encodings = vec![Encoding::Sum(201), Encoding::Chosen, Encoding::OtherSlot];
    encodings.extend((0..48 * 3).map(|i| Encoding::Digit { digit: i / 3, bit: i % 3, by: -8 }));
    for bit in 0..REMAINDER_WEIGHTS.len() {
        encodings.extend((0..HASH_LEN).map(|element| Encoding::Remainder { element, bit }));
    }
    let chains = [Chain::FalseCarry, Chain::SkippedFirst, Chain::Spliced]
        .into_iter()
        .chain((0..NARROW_CHECKPOINTS).map(Chain::Round))
        .chain((0..CHAINS).map(Chain::FreeEnd));
    let leaves = (0..WIDE_CHECKPOINTS)
        .map(Leaf::Round)
        .chain((0..DIGEST_LEN).map(Leaf::Element))
        .chain((0..LEAF_BLOCKS).map(Leaf::FreeBlock));
    let paths = (0..4).map(Path::FreeParent).chain([Path::Direction(9), Path::StartsAt(28)]);
    let outsiders = [
        Outsider::OtherSeat,
        Outsider::SeatsLeaf,
        Outsider::OwnTree,
        Outsider::OwnChildren,
        Outsider::NegativeRoot,
        Outsider::PaddingLeaf(0),
        Outsider::PaddingLeaf(1),
        Outsider::PaddingRoot,
        Outsider::StrayRoot { cancelled: false },
        Outsider::StrayRoot { cancelled: true },
        Outsider::SwappedRoot,
    ];
    let unsigned =
        [Unsigned::Plain, Unsigned::NegativeTwin, Unsigned::LastRecord { continues: true }];
    (encodings.into_iter().map(Flaw::Encoding))
        .chain(chains.map(Flaw::Chain))
        .chain(leaves.map(Flaw::Leaf))
        .chain(paths.map(Flaw::Path))
        .chain(outsiders.map(Flaw::Outsider))
        .chain(unsigned.map(Flaw::Unsigned))
        .map(Forgery::xmss)
        .collect()
}

fn carry_forgeries() -> Vec<Forgery> {
    // `first` and `last` are the carries at each end, at a slot where `count` chains do carry.
    let forgery = |first: &[i64], last: &[i64], count: usize| {
        let carries = [first, &vec![0; CHAINS - first.len() - last.len()], last].concat();
        let slot = if count == 0 { 1 } else { carrying_slot((CHAINS - count) as u32, 1, 0) };
        Forgery::xmss(Flaw::Chain(Chain::Carries(carries))).at(slot)
    };
    let falling = (1..CHAINS).map(|count| forgery(&vec![1; count], &[], count));
    falling
        .chain([forgery(&[-1], &[1], 0), forgery(&[], &[1, 2], 3), forgery(&[], &[1], 0)])
        .collect()
}

fn bpqs_forgeries() -> Vec<Forgery> {
    let first = |links: &[Link], flaw| Forgery::bpqs(links, Flaw::Bpqs(0, flaw));
    let misplaced = [
        &[Link(Climb, TOP)][..],
        &[Link(Last, At(2, 0, 0)), Link(PairLeft, At(1, 0, 0)), Link(PairLeft, TOP)],
        &[Link(Last, At(1, 1, 0)), Link(PairLeft, At(0, 1, 0)), Link(Certify, TOP)],
        &[Link(Last, At(1, 0, 0)), Link(PairLeft, At(0, 0, 1)), Link(Climb, TOP)],
    ];
    let climbs = (0..256).rev().map(|position| Link(Climb, At(0, 0, position)));
    let too_far: Vec<_> = [Link(Join, At(0, 0, 256))].into_iter().chain(climbs).collect();
    (misplaced.into_iter().map(|links| Forgery::bpqs(links, Flaw::None)))
        .chain((0..8).map(|bit| first(&too_far, Bpqs::PositionIn(bit))))
        .chain((0..3).map(|element| first(&[Link(Xmss, TOP)], Bpqs::Name(element))))
        .chain([
            first(&[Link(Last, At(3, 0, 32))], Bpqs::AsXmss),
            first(&[Link(Join, TOP)], Bpqs::FreeNode),
            first(&[Link(Last, TOP)], Bpqs::NodeAsLeaf),
        ])
        .collect()
}

fn forgeries() -> Vec<Forgery> {
    [xmss_forgeries(), carry_forgeries(), bpqs_forgeries()].concat()
}

pub fn only(objections: impl IntoIterator<Item = Site>, case: impl std::fmt::Debug) -> Site {
    let objections: Vec<_> = objections.into_iter().collect();
    assert_eq!(objections.len(), 1, "{case:?} meets {objections:?}");
    objections[0]
}

/// Sites that alone stand between a claim and its acceptance, though native verification fails it.
fn needed_against_forgeries(suite: KoalaSuite) -> Vec<Site> {
    let site = |forgery: &Forgery| {
        let forged = forge(suite, forgery);
        assert!(!forged.is_true, "{forgery:?} is a valid signature");
        only(forged.cells.objections(), forgery)
    };
    forgeries().par_iter().map(site).collect()
}

/// One element of a digest is only worth a forgery after a search, so these take a made-up digest.
fn needed_for_the_whole_digest(suite: KoalaSuite) -> Vec<Site> {
    let site = |(start, end): (Digest, Digest)| {
        let mut row = statement::Row { active: F::ONE, ..Columns::zeroed() };
        row.before.digest = start;
        let input = records::absorb_input(F::ZERO, row.record.cells(), &start);
        row.after = suite.hasher().wide.compress(&input);
        let mut rows = Rows { statement: vec![row], ..Rows::default() };
        rows.settle(suite);
        let public = std::array::from_fn(|i| row.after[i] + end[i]);
        only(Cells::new(suite, &rows, public).objections(), (start, end))
    };
    let units = (0..DIGEST_LEN).map(|at| std::array::from_fn(|i| F::from_bool(i == at)));
    let zero = Digest::default();
    units.flat_map(|unit| [(unit, zero), (zero, unit)]).map(site).collect()
}

/// Without a message that provides, honest rows no longer balance.
fn needed_by_honest_rows(suite: KoalaSuite) -> Vec<Site> {
    let cells = Cells::honest(&Cells::every_rule(suite.into()));
    assert_eq!(cells.objections(), [].into());
    let sent = cells.verdicts().flat_map(|verdict| verdict.sent);
    sent.map(|(site, ..)| site).filter(|site| site.provides()).collect()
}

/// The guards, which keep counts at 0 or 1 and have the buses behind them. Each has a row that
/// breaks no other constraint.
fn guards(suite: KoalaSuite) -> Vec<Site> {
    let cells = Cells::new(suite, &Rows::default(), Digest::default());
    let broken = |table, at, change: &dyn Fn(&mut [F])| {
        let mut row = padding(suite, table);
        change(&mut row);
        only(cells.verdict(table, at, &row).broken, table)
    };
    let mut sites = vec![
        broken(Table::Chain, 1, &|row| chain::Row::view_mut(row).step.continues = F::NEG_ONE),
        broken(Table::Path, 1, &|row| path::Row::view_mut(row).active = F::NEG_ONE),
        broken(Table::Statement, 1, &|row| statement::Row::view_mut(row).continues = F::NEG_ONE),
        broken(Table::Statement, 0, &|_| {}),
    ];
    for (xmss, bpqs) in [(-1, 1), (1, -1), (1, 1)] {
        sites.push(broken(Table::Wots, 1, &|row| {
            let row = wots::Row::view_mut(row);
            (row.xmss, row.bpqs) = (F::from_i8(xmss), F::from_i8(bpqs));
            if xmss == bpqs {
                // 26 digits of 3 add up to 78.
                row.digit_bits = [[F::ZERO; 3]; _];
                row.digit_bits[..26].fill([F::ONE, F::ONE, F::ZERO]);
            }
        }));
    }
    for (flag, value) in (0..7).map(|flag| (flag, F::NEG_ONE)).chain([(0, F::ONE)]) {
        sites.push(broken(Table::Bpqs, 1, &|row| {
            let row = bpqs::Row::view_mut(row);
            row.right[5] = F::ONE;
            row.is.cells_mut()[flag] = value;
            row.is.cells_mut()[(flag + 1) % 7] = F::ONE;
        }));
    }
    sites
}

#[test]
fn every_constraint_and_message_is_needed() {
    for &suite in KoalaSuite::ALL {
        let (forged, guards) = (needed_against_forgeries(suite), guards(suite));
        let others = [needed_for_the_whole_digest(suite), needed_by_honest_rows(suite)];
        let needed: BTreeSet<_> = [forged, guards, others.concat()].into_iter().flatten().collect();
        let all = Table::FLAT.into_iter().flat_map(Site::of);
        let survivors: Vec<_> = all.filter(|site| !needed.contains(site)).collect();
        assert!(survivors.is_empty(), "{suite:?}: nothing notices the loss of {survivors:?}");
    }
}

#[test]
#[ignore = "proves every forgery"]
fn the_verifier_refuses_every_forgery() {
    for &suite in KoalaSuite::ALL {
        for forgery in forgeries() {
            let forged = forge(suite, &forgery);
            let verdict = verify(&forged.statement, &forged.cells.prove());
            assert_eq!(
                verdict,
                Err(StarkError::Invalid(Cells::refusal())),
                "{suite:?}: {forgery:?}"
            );
        }
    }
}
