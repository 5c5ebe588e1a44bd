//! The product's XMSS and BPQS, over a hash of bytes that the product does not know.

use hq_keys::testing::{Bpqs, Xmss};
use hq_keys::{Fallback, Mode};
use hq_scheme::{InvalidSignature, Kind, Message, PublicKey, Signed, Suite, Unprovable, verify};
use hq_suites::provable::provable_with;
use hq_suites::roster::Roster;
use hq_suites::verify::batch_with;
use hq_suites::{Key, SigningHash};
use hq_toy_suite::ToySuite;

const SLOT: u32 = 70_003;
/// With digests shorter than any suite's.
const TOY: &ToySuite<16> = &ToySuite;

fn message() -> Message {
    [7; 32].into()
}

/// The signature verifies, and nothing that differs from it does.
#[track_caller]
fn check(hash: &impl SigningHash, kind: Kind, key: &PublicKey, slot: u32, signature: &[u8]) {
    let good = Signed { kind, key, slot, message: &message(), signature };
    let other_key = &Xmss::of_hash(TOY, 99, 0..=0).public_key();
    let changed: Vec<_> = [0, 12, signature.len() / 2, signature.len() - 1]
        .map(|at| [&signature[..at], &[signature[at] ^ 1], &signature[at + 1..]].concat())
        .into();
    let other_message = &[8; 32].into();
    let mut batch = vec![
        good,
        Signed { slot: slot ^ 1, ..good },
        Signed { message: other_message, ..good },
        Signed { key: other_key, ..good },
        Signed { signature: &signature[..signature.len() - 1], ..good },
    ];
    batch.extend(changed.iter().map(|signature| Signed { signature, ..good }));
    let verdicts = batch_with(hash, &batch);
    assert_eq!(verdicts[0], Ok(()));
    assert!(verdicts[1..].iter().all(Result::is_err), "{verdicts:?}");
    assert!(Suite::ALL.iter().all(|&suite| verify(suite, &good).is_err()));
}

#[test]
fn an_xmss_key_signs_at_each_of_its_slots() {
    fn with(hash: &'static impl SigningHash, digest_bytes: usize) {
        let key = Xmss::of_hash(hash, 1, SLOT..=SLOT + 5);
        for slot in SLOT..=SLOT + 5 {
            let signature = key.sign(slot, &message());
            assert_eq!(signature.len(), 12 + 16 + (32 + 58) * digest_bytes);
            check(hash, Kind::Xmss, &key.public_key(), slot, &signature);
        }
    }
    with(TOY, 16);
    with(&ToySuite::<32>, 32);
}

#[test]
fn a_bpqs_key_signs_in_every_mode() {
    for &mode in Mode::ALL {
        let height = if mode == Mode::Ext { 1 } else { 2 };
        let mut key = Bpqs::of_hash(TOY, 1, (mode, height), (Fallback::Xmss, SLOT..=SLOT));
        for index in 0..if mode == Mode::Few { 3 } else { 5 } {
            let signature = key.sign(index, SLOT, &message());
            check(TOY, Kind::Bpqs, &key.public_key(), SLOT, &signature);
            assert_eq!(provable_with::<ToySuite<16>>(Kind::Bpqs, &signature), Ok(()));
        }
    }
}

#[test]
fn a_bpqs_key_falls_back_on_slh_dsa() {
    let mut key = Bpqs::of_hash(TOY, 1, (Mode::Vers1, 1), (Fallback::SlhDsa, 0..=0));
    let signature = key.sign(1, SLOT, &message());
    check(TOY, Kind::Bpqs, &key.public_key(), SLOT, &signature);
    assert_eq!(provable_with::<ToySuite<16>>(Kind::Bpqs, &signature), Err(Unprovable::SlhDsa));
}

#[test]
fn a_large_batch_gives_each_signature_its_own_verdict() {
    let (secret, message) = (Xmss::of_hash(TOY, 1, 0..=39), &message());
    let signatures: Vec<_> = (0..40).map(|slot| secret.sign(slot, message)).collect();
    let (key, stranger) = (secret.public_key(), Key::<ToySuite<16>>::of(&secret.public_key()));
    let stranger = Key { root: [0; 16], ..stranger.unwrap() }.into();
    let signed = |(slot, signature): (u32, _)| {
        let key = if slot % 7 == 0 { &stranger } else { &key };
        Signed { kind: Kind::Xmss, key, slot, message, signature }
    };
    let batch: Vec<_> = (0..).zip(signatures.iter().map(Vec::as_slice)).map(signed).collect();
    let expected = |slot| if slot % 7 == 0 { Err(InvalidSignature::WrongRoot) } else { Ok(()) };
    assert_eq!(batch_with(TOY, &batch), Vec::from_iter((0..40).map(expected)));
}

#[test]
fn a_committees_root_binds_the_order_and_kind_of_its_keys() {
    let keys =
        [1, 2, 3].map(|seed| Key::of(&Xmss::of_hash(TOY, seed, 0..=0).public_key()).unwrap());
    let root = |kind, order: [usize; 3]| {
        Roster::new(TOY, order.into_iter().map(|at| (kind, &keys[at]))).root()
    };
    assert_ne!(root(Kind::Xmss, [0, 1, 2]), root(Kind::Xmss, [0, 2, 1]));
    assert_ne!(root(Kind::Xmss, [0, 1, 2]), root(Kind::Bpqs, [0, 1, 2]));
}
