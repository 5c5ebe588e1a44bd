//! The committee's tree and the statement.

use hq_air::plonky3::Table::{Bpqs, Path, Roster, Statement};
use hq_circuits::stark::{StarkError, verify};

use super::{objected_to, refused};
use crate::dishonest::prove;
use crate::forgery::{At, Flaw, Forgery, Link, Outsider, Rule, Unsigned};
use crate::sites::Site;

const SEAT: Site = Site(Statement, "require seat", 0);
const LEAF: Site = Site(Statement, "require leaf hash", 0);
const SIGNATURE: Site = Site(Statement, "require signature", 0);

fn outsider(trick: Outsider) -> Forgery {
    Forgery::xmss(Flaw::Outsider(trick))
}

fn unsigned(trick: Unsigned) -> Forgery {
    Forgery::xmss(Flaw::Unsigned(trick))
}

#[test]
fn a_key_at_another_position() {
    refused(&outsider(Outsider::OtherSeat), &[SEAT]);
}

#[test]
fn a_key_from_outside_the_committee() {
    refused(&outsider(Outsider::SeatsLeaf), &[LEAF]);
    refused(&outsider(Outsider::OwnTree), &[Site(Roster, "require node", 0)]);
    refused(&outsider(Outsider::OwnChildren), &[Site(Roster, "require hash", 0)]);
}

#[test]
fn one_signature_behind_two_bits() {
    refused(&Forgery::xmss(Flaw::TwoSeats { under_one_key: true }), &[SEAT]);
    refused(&Forgery::xmss(Flaw::TwoSeats { under_one_key: false }), &[SIGNATURE]);
}

/// The verifier refuses such a statement outright, and the tables would too.
#[test]
fn a_bit_at_or_past_the_committees_size() {
    for &suite in crate::PLONKY3_SUITES {
        for (opens_the_zero, site) in [(false, SEAT), (true, LEAF)] {
            let forgery = outsider(Outsider::PastTheEnd { opens_the_zero });
            let forged = objected_to(suite, &forgery, &[site]);
            let refusal = verify(&forged.statement, &prove(&forged.cells)).unwrap_err();
            assert!(matches!(refusal, StarkError::Statement(_)), "{refusal}");
            assert_eq!(refusal.to_string(), "the statement names a signer past its committee");
        }
    }
}

#[test]
fn a_key_of_one_kind_passed_as_the_other() {
    for (links, top) in [(&[][..], Path), (&[Link(Rule::Join, At(0, 0, 0))], Bpqs)] {
        let flaw = |as_seated| Flaw::Outsider(Outsider::OtherKind { as_seated });
        refused(&Forgery::bpqs(links, flaw(false)), &[LEAF]);
        refused(&Forgery::bpqs(links, flaw(true)), &[SIGNATURE, Site(top, "provide node", 0)]);
    }
}

#[test]
fn a_padding_row_that_provides() {
    refused(&outsider(Outsider::PaddingLeaf(1)), &[Site(Roster, "padding is unused", 1)]);
    refused(&outsider(Outsider::PaddingRoot), &[Site(Statement, "padding is unused", 0)]);
}

#[test]
fn a_negative_count() {
    refused(&outsider(Outsider::NegativeRoot), &[Site(Roster, "active is a bit", 0)]);
    refused(&unsigned(Unsigned::NegativeTwin), &[Site(Statement, "signer is a bit", 0)]);
}

#[test]
fn a_record_that_the_statement_lacks() {
    let stray = outsider(Outsider::StrayRoot { cancelled: false });
    refused(&stray, &[Site(Statement, "provide prefix", 0)]);
    refused(&outsider(Outsider::SwappedRoot), &[Site(Statement, "require hash", 0)]);
}

#[test]
fn a_signer_left_out() {
    let last = |continues| unsigned(Unsigned::LastRecord { continues });
    refused(&last(true), &[Site(Statement, "require prefix", 0)]);
    refused(&last(false), &Site::each(Statement, "start", 8));
    let sites = [Site(Statement, "row 0 is active", 0), Site(Statement, "provide prefix", 0)];
    refused(&unsigned(Unsigned::NoRecord), &sites);
}

#[test]
fn the_rows_of_another_statement() {
    refused(&unsigned(Unsigned::OtherMessage), &Site::each(Statement, "public digest", 8));
}
