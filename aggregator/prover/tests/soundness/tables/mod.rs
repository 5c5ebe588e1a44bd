//! What each table must stop, by name. Each forgery meets exactly the objections listed, fails
//! native verification, and is then proved and refused by the real verifier, in every suite.

mod bpqs;
mod chain;
mod committee;
mod encoding;
mod leaf;
mod path;

use hq_circuits::stark::verify;
use hq_scheme::Suite;

use crate::dishonest::{prove, refused_by_the_tables};
use crate::forger::{Forged, forge};
use crate::forgery::{Flaw, Forgery};
use crate::sites::Site;

#[track_caller]
fn objected_to(suite: Suite, forgery: &Forgery, sites: &[Site]) -> Forged {
    let forged = forge(suite, forgery);
    assert!(!forged.is_true, "{suite}: {forgery:?} is a valid signature");
    let expected = sites.iter().copied().collect();
    assert_eq!(forged.cells.objections(), expected, "{suite}: {forgery:?}");
    forged
}

#[track_caller]
fn refused(forgery: &Forgery, sites: &[Site]) {
    for &suite in crate::PLONKY3_SUITES {
        let Forged { statement, cells, .. } = objected_to(suite, forgery, sites);
        assert_eq!(verify(&statement, &prove(&cells)), refused_by_the_tables(), "{forgery:?}");
    }
}

/// The control: the same forger and prover, with no flaw.
#[track_caller]
fn accepted(forgery: &Forgery) {
    for &suite in crate::PLONKY3_SUITES {
        let Forged { statement, cells, is_true } = forge(suite, forgery);
        assert!(is_true, "{suite}: {forgery:?}");
        assert_eq!(cells.objections(), [].into(), "{suite}: {forgery:?}");
        verify(&statement, &prove(&cells)).unwrap();
    }
}

#[test]
fn a_forgery_without_its_flaw_is_accepted() {
    accepted(&Forgery::xmss(Flaw::None));
}
