//! Real signatures, through the real prover: whatever is valid and within the limits can be proved.

use hq_keys::Mode;
use hq_statement::Profile;

use crate::adapter::Adapter;
use crate::honest::{MESSAGE, Signed, Signer};

pub fn a_mixed_committee_of_every_mode_proves<A: Adapter>() {
    for suite in A::suites() {
        let slot = u32::MAX;
        let mut signers = vec![Signer::xmss(suite, 1 << 40, slot, MESSAGE.into())];
        for &mode in Mode::ALL {
            // With a height of 2: the first key, a later one, the block's last, and what follows it.
            let (height, last) = match mode {
                Mode::Ext => (1, 3),
                Mode::Few => (2, 2),
                _ => (2, 3),
            };
            signers
                .extend((0..=last).map(|index| Signer::bpqs(suite, slot, (mode, height, index))));
        }
        Signed::new(suite, &signers).prove(A::SYSTEM, Profile::Balanced);
    }
}

pub fn the_deepest_provable_signatures_prove<A: Adapter>() {
    for suite in A::suites() {
        Signed::deepest(suite).prove(A::SYSTEM, Profile::Fast);
    }
}

pub fn a_committee_of_one_proves<A: Adapter>() {
    for suite in A::suites() {
        Signed::new(suite, &[Signer::xmss(suite, 0, 0, [0; 32].into())])
            .prove(A::SYSTEM, Profile::Small);
    }
}
