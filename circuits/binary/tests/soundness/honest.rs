//! Whatever is valid proves, and the prover names what is not.

use std::sync::LazyLock;

use hq_binary::prover::SYSTEM;
use hq_binary::{Binary, Shape};
use hq_keys::SampleOptions;
use hq_soundness::adapter::Adapter;
use hq_soundness::honest::{MESSAGE, Signed, Signer};
use hq_statement::{Profile, Prover, Verifier};
use hq_suites::keccak::Signature;
use hq_suites::{InvalidSignature, Suite};

use crate::cells::Cells;

/// 33 signatures, which is the fewest that leave padding. Members 0 and 32 sign both claims.
pub fn padded() -> &'static Signed {
    static PADDED: LazyLock<Signed> = LazyLock::new(|| {
        // Sampled members that are 32 apart share their searches.
        let claim = |slot, signers: Vec<usize>| {
            let mut options = SampleOptions::new(31 * 32);
            (options.suite, options.slot, options.signers) = (Suite::Keccak, slot, Some(signers));
            options
        };
        Signed::sampled(&[claim(1, (0..31).map(|at| 32 * at).collect()), claim(2, vec![0, 32])])
    });
    &PADDED
}

#[test]
fn members_who_sign_several_claims_prove_in_each_profile() {
    assert_eq!(Cells::of(padded()).complaints(), [""; 0]);
    for &profile in Profile::ALL {
        let stark = padded().prove(SYSTEM, profile);
        assert_eq!(Binary.shape(&stark).unwrap().name, format!("{profile}/34/256"));
    }
}

#[test]
fn a_signature_at_the_last_slot_proves() {
    let signer = Signer::xmss(Suite::Keccak, 3, u32::MAX, MESSAGE.into());
    Signed::new(Suite::Keccak, &[signer]).prove(SYSTEM, Profile::Fast);
}

#[test]
fn the_gauge_gives_the_shape_that_the_verifier_wants() {
    let signatures = padded().member_signatures();
    let gauge = SYSTEM.capacity.gauge(&padded().committee, &signatures, Profile::Fast);
    let sizes = Vec::from_iter((1..=signatures.len()).map(|end| gauge(0..end).unwrap().units));
    assert!(sizes.is_sorted());
    assert!(
        SYSTEM.memory.bytes(gauge(0..33).unwrap()) < SYSTEM.memory.default_limit(Profile::Fast)
    );
    let nodes = hq_statement::nodes_above(&signatures, 10);
    assert_eq!(Cells::of(padded()).trace.boundary.rows(), [33, nodes]);
    assert_eq!(Shape::holding(Profile::Fast, [33, nodes]).unwrap().heights(), [34, 256]);
}

#[test]
fn the_prover_refuses_what_is_not_the_statements_valid_signatures() {
    let signed = Signed::small(Suite::Keccak);
    let refusal = |change: &dyn Fn(&mut Vec<Vec<u8>>)| {
        let mut signatures = Vec::from_iter(signed.signatures().into_iter().map(Vec::from));
        change(&mut signatures);
        let signatures = Vec::from_iter(signatures.iter().map(Vec::as_slice));
        let proved = Binary.prove(&signed.statement, &signed.committee, &signatures, Profile::Fast);
        proved.unwrap_err().to_string()
    };
    let flips = [
        (0, InvalidSignature::OtherSlot { named: 6, slot: 7 }),
        (4, InvalidSignature::NoCodeword),
        (Signature::BYTES - 1, InvalidSignature::WrongRoot),
    ];
    for (byte, cause) in flips {
        assert_eq!(refusal(&|all| all[1][byte] ^= 1), cause.to_string());
    }
    assert_eq!(refusal(&|all| all[0].clear()), "the signature has 0 bytes, expected 2404");
    let mismatch = "the committee or the signatures are not those of the statement";
    assert_eq!(refusal(&|all| all.truncate(2)), mismatch);
    let proved =
        Binary.prove(&signed.statement, &padded().committee, &signed.signatures(), Profile::Fast);
    assert_eq!(proved.unwrap_err().to_string(), mismatch);
}
