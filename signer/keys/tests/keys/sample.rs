//! Throw-away keys sign what the verifier accepts.

use hq_keys::{SampleError, SampleKind, SampleMessage, SampleOptions, sample, testing};
use hq_scheme::{Kind, Message, Signed, Suite, provable, verify, verify_batch};

#[test]
fn one_committee_signs_at_every_sample_slot() {
    for &suite in Suite::ALL {
        let mut options = SampleOptions::new(3);
        options.suite = suite;
        let members = sample(&options).unwrap().members;
        (options.message, options.signers) = (SampleMessage::Distinct, Some(vec![2, 0]));
        // A signature of that suite takes two million hashes.
        for slot in (0..16).step_by(if suite == Suite::Keccak { 15 } else { 1 }) {
            options.slot = slot;
            let sample = sample(&options).unwrap();
            assert_eq!(sample.members, members);
            assert_eq!(sample.signatures.iter().map(|one| one.member).collect::<Vec<_>>(), [0, 2]);
            assert_ne!(sample.signatures[0].message, sample.signatures[1].message);
            for one in &sample.signatures {
                let ((kind, key), message) = (&members[one.member], &one.message);
                let signed = Signed { kind: *kind, key, slot, message, signature: &one.bytes };
                assert_eq!(verify(suite, &signed), Ok(()));
            }
        }
    }
}

#[test]
fn a_key_signs_at_slots_whose_tweaks_carry_between_limbs() {
    let message = &Message::from([7; 32]);
    // The chains of slot 127 start one below p.
    for slot in [0, 127, 254, 65_535, 65_536, 0x8000_0000, u32::MAX] {
        let (key, signature) = &testing::xmss(Suite::Poseidon2, 1, slot, message);
        let signed = Signed { kind: Kind::Xmss, key, slot, message, signature };
        assert_eq!(verify(Suite::Poseidon2, &signed), Ok(()), "slot {slot}");
    }
}

#[test]
fn keccak_members_who_share_a_bottom_tree_have_keys_of_their_own() {
    let mut options = SampleOptions::new(66);
    (options.suite, options.signers, options.slot) = (Suite::Keccak, Some(vec![1, 33, 65]), 3);
    let sample = sample(&options).unwrap();
    assert_eq!(std::collections::HashSet::<_>::from_iter(&sample.members).len(), 66);
    let pairs = sample.signatures.iter().flat_map(|one| [1, 33, 65].map(|member| (one, member)));
    for (one, member) in pairs {
        let (key, message) = (&sample.members[member].1, &one.message);
        let signed = Signed { kind: Kind::Xmss, key, slot: 3, message, signature: &one.bytes };
        assert_eq!(verify(Suite::Keccak, &signed).is_ok(), member == one.member);
    }
    assert_eq!(testing::SampleKey::new(Suite::Keccak, 0, 33, 3).public_key(), sample.members[33].1);
}

#[test]
fn impossible_options_are_named() {
    assert_eq!(sample(&SampleOptions::new(0)).unwrap_err(), SampleError::Members(0));
    let too_many = SampleOptions::new(2).first_signers(usize::MAX);
    assert_eq!(sample(&too_many).unwrap_err(), SampleError::Signer { signer: 2, members: 2 });
    let mut late = SampleOptions::new(2);
    late.slot = 16;
    assert_eq!(sample(&late).unwrap_err(), SampleError::Slot { found: 16 });
    let mut mixed = SampleOptions::new(2);
    (mixed.suite, mixed.kind) = (Suite::Keccak, SampleKind::Mixed);
    assert_eq!(sample(&mixed).unwrap_err(), SampleError::NoBpqs);
}

#[test]
fn bpqs_and_mixed_samples_are_valid_and_provable() {
    for (kind, bpqs_members) in [(SampleKind::Bpqs, 26), (SampleKind::Mixed, 13)] {
        let mut options = SampleOptions::new(26);
        (options.kind, options.slot) = (kind, 9);
        let sample = sample(&options).unwrap();
        assert_eq!(sample.members.iter().filter(|one| one.0 == Kind::Bpqs).count(), bpqs_members);
        let mut batch = Vec::new();
        for (one, &(kind, ref key)) in sample.signatures.iter().zip(&sample.members) {
            assert_eq!(provable(options.suite, kind, &one.bytes), Ok(()));
            batch.push(Signed { kind, key, slot: 9, message: &one.message, signature: &one.bytes });
        }
        // A failure in one lane leaves the others' verdicts alone.
        (batch[1].slot, batch[3].signature) = (8, &[]);
        let verdicts = verify_batch(options.suite, &batch);
        assert_eq!((0..26).filter(|&at| verdicts[at].is_err()).collect::<Vec<_>>(), [1, 3]);
    }
}
