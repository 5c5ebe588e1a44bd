//! Real signatures, through the real prover: whatever is valid and within the limits can be proved.

use hq_statement::Profile;

use crate::adapter::Adapter;
use crate::honest::{Signed, Signer};

pub fn a_committee_of_one_proves<A: Adapter>() {
    for suite in A::suites() {
        Signed::new(suite, &[Signer::xmss(suite, 0, 0, [0; 32].into())])
            .prove(A::SYSTEM, Profile::Small);
    }
}
