//! What the journal allows, and what it does when it cannot be trusted.

use std::collections::HashMap;
use std::fs;

use hq_keys::{Fallback, KeyError, LastUsed, Mode, Refusal, Request, Warning};
use hq_scheme::{Kind, Unprovable};

use super::{Key, open, refusal, sign};

#[test]
fn one_message_a_slot_in_any_order() {
    for mut key in [Key::xmss(0, 32), Key::bpqs(Mode::Full, 2)] {
        let first = sign(&mut key.signer, 5, 1).unwrap();
        let mut other = key.reopen().unwrap();
        sign(&mut other, 7, 1).unwrap();
        for signer in [&mut key.signer, &mut other] {
            assert_eq!(sign(signer, 5, 1).unwrap(), first);
            assert_eq!(
                refusal(sign(signer, 5, 2)),
                Refusal::SlotUsed { slot: 5, signed: [1; 32].into() }
            );
            sign(signer, 6, 1).unwrap();
        }
        assert_eq!(other.folder().status().unwrap().used, 3);
    }
}

#[test]
fn every_mode_runs_to_its_end_across_restarts() {
    for (mode, height, signatures) in [
        (Mode::Few, 3, 4),
        (Mode::Ext, 1, 33),
        (Mode::Full, 3, 33),
        (Mode::Vers1, 3, 32),
        (Mode::CombinedA, 3, 32),
        (Mode::CombinedB, 3, 32),
        (Mode::CombinedC, 3, 32),
    ] {
        let key = Key::bpqs(mode, height);
        for slot in 0..33 {
            let signed = sign(&mut key.reopen().unwrap(), slot, 1);
            if slot < signatures {
                assert_eq!(signed.unwrap(), sign(&mut key.reopen().unwrap(), slot, 1).unwrap());
            } else if mode.has_fallback() {
                // The XMSS key inside keeps the slots at which the counter signed.
                assert!(matches!(refusal(signed), Refusal::OutOfRange { slot: 32, .. }), "{mode}");
            } else {
                assert_eq!(refusal(signed), Refusal::Spent, "{mode} at {slot}");
            }
        }
    }
}

#[test]
fn any_slot_never_reuses_the_xmss_key_inside() {
    let mut key = Key::bpqs(Mode::Vers1, 2);
    let mut at_slot_3 = |byte| {
        let mut request = Request::new(3, [byte; 32].into());
        request.any_slot = true;
        key.signer.sign_request(&request).map(|signature| signature.bytes[..8].to_vec())
    };
    let headers = [1, 2, 3].map(|byte| at_slot_3(byte).unwrap());
    assert!(headers[0] != headers[1] && headers[1] != headers[2]);
    assert!(matches!(refusal(at_slot_3(4)), Refusal::OutOfRange { slot: 3, .. }));
}

#[test]
fn warnings_come_before_the_provable_depth_is_passed() {
    let mut key = Key::bpqs(Mode::Ext, 1);
    let mut warnings = |slot| key.signer.sign(slot, &[1; 32].into()).unwrap().warnings;
    assert!((0..7).all(|slot| warnings(slot).is_empty()));
    assert_eq!(warnings(7), [Warning::NearProvableEnd(1)]);
    assert_eq!(warnings(8), [Warning::NearProvableEnd(0)]);
    let too_deep = Unprovable::TooDeep { position: 1, certificates: 9 };
    assert!(warnings(9).contains(&Warning::Unprovable(too_deep)));
}

#[test]
fn a_spent_chain_goes_on_with_slh_dsa_under_the_slot_rule() {
    let mut key = Key::new(|key| {
        (key.kind, key.mode, key.height) = (Kind::Bpqs, Some(Mode::Vers1), Some(1));
        key.fallback = Some(Fallback::SlhDsa);
    });
    assert_eq!(sign(&mut key.signer, 0, 1).unwrap().len(), 8 + 1500 + 32);
    assert_eq!(sign(&mut key.signer, 1, 1).unwrap().len(), 8 + 32 + 7856 + 32);
    assert!(matches!(refusal(sign(&mut key.signer, 1, 2)), Refusal::SlotUsed { .. }));
    key.signer.export(key.path("new"), None).unwrap();
    let mut named = Request::new(2, [1; 32].into());
    named.fallback = Some(Fallback::SlhDsa);
    assert_eq!(refusal(key.signer.sign_request(&named)), Refusal::Exported);
}

#[test]
fn a_lost_foreign_old_or_damaged_journal_stops_running_and_new_signers() {
    let stranger = fs::read(Key::xmss(0, 8).path("key/journal.sqlite")).unwrap();
    for cause in ["no journal", "another key", "rolled back", "damaged", "no such table"] {
        let mut key = Key::xmss(0, 8);
        let path = key.path("key/journal.sqlite");
        let old = fs::read(&path).unwrap();
        sign(&mut key.signer, 1, 1).unwrap();
        let good = fs::read(&path).unwrap();
        match cause {
            "no journal" => fs::remove_file(&path),
            "another key" => fs::write(&path, &stranger),
            "rolled back" => fs::write(&path, old),
            "damaged" => fs::write(&path, vec![7; good.len()]),
            _ => fs::write(&path, []),
        }
        .unwrap();
        let error = sign(&mut key.reopen().unwrap(), 2, 2).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("hq-signer recover"), "{error}");
        assert!(sign(&mut key.signer, 2, 2).is_err(), "{cause}");
        fs::write(&path, good).unwrap();
        assert!(matches!(
            refusal(sign(&mut key.reopen().unwrap(), 1, 2)),
            Refusal::SlotUsed { .. }
        ));
    }
}

#[test]
fn a_running_signer_sees_a_rollback_of_the_whole_folder() {
    let mut key = Key::xmss(0, 8);
    super::copy_folder(&key.path("key"), &key.path("backup"));
    sign(&mut key.signer, 1, 1).unwrap();
    super::copy_folder(&key.path("backup"), &key.path("key"));
    assert!(matches!(sign(&mut key.signer, 1, 2), Err(KeyError::RolledBack { .. })));
}

#[test]
fn reserved_ranges_are_disjoint_and_never_borrow() {
    for mut key in [Key::xmss(0, 12), Key::bpqs(Mode::Few, 11)] {
        sign(&mut key.signer, 0, 0).unwrap();
        key.signer.export(key.path("second"), Some(4..=7)).unwrap();
        for taken in [0..=1, 3..=4, 7..=8, 11..=12] {
            assert!(matches!(
                key.signer.export(key.path("third"), Some(taken)),
                Err(KeyError::Usage(_))
            ));
        }
        let mut signers = [
            open(&key.path("second")).unwrap().import(key.path("standby")).unwrap(),
            key.reopen().unwrap(),
        ];
        let mut signed_by = HashMap::new();
        for (slot, machine) in (1..20).flat_map(|slot| [(slot, 0), (slot, 1)]) {
            if let Ok(bytes) = sign(&mut signers[machine], slot, machine as u8) {
                let index = if bytes.len() == 2536 { slot } else { bytes[3].into() };
                assert_eq!(signed_by.insert(index, machine), None);
            }
        }
        assert!((1..12).all(|index| signed_by[&index] == usize::from(!(4..=7).contains(&index))));
    }
}

#[test]
fn recovery_keeps_what_the_mark_knows() {
    let mut key = Key::xmss(0, 32);
    let used = |slot| LastUsed { slot: Some(slot), index: None };
    key.signer.export(key.path("second"), Some(20..=31)).unwrap();
    sign(&mut key.signer, 5, 1).unwrap();
    fs::remove_file(key.path("key/journal.sqlite")).unwrap();
    assert!(matches!(key.signer.recover(used(4), None), Err(KeyError::Usage(_))));
    key.signer.recover(used(9), None).unwrap();
    assert_eq!(key.signer.folder().status().unwrap().ranges[0].free, [(10, 19)]);
    sign(&mut key.signer, 10, 1).unwrap();

    key.signer.export(key.path("third"), None).unwrap();
    fs::remove_file(key.path("key/journal.sqlite")).unwrap();
    assert_eq!(refusal(key.signer.recover(used(10), None)), Refusal::Exported);
}

#[test]
fn any_order_of_slots_and_exports_signs_each_slot_once_and_loses_none() {
    let mut random = fastrand::Rng::with_seed(13);
    let key = Key::xmss(0, 48);
    let (mut signers, mut holder) = (vec![key.reopen().unwrap()], [Some(0); 48]);
    for step in 0..160 {
        let (at, first) = (random.usize(..signers.len()), random.usize(..45));
        if step % 8 > 0 {
            let signed = sign(&mut signers[at], first as u32, step).is_ok();
            assert_eq!(signed, holder[first].take_if(|holder| *holder == at).is_some());
            continue;
        }
        let (parcel, range) =
            (key.path(&format!("parcel-{step}")), first..=first + random.usize(..4));
        let exported =
            signers[at].export(&parcel, Some(first as u32..=*range.end() as u32)).is_ok();
        assert_eq!(exported, holder[range.clone()].iter().all(|holder| *holder == Some(at)));
        if exported {
            holder[range].fill(Some(signers.len()));
            signers.push(open(&parcel).unwrap().import(key.path(&step.to_string())).unwrap());
        }
    }
    assert!(signers.len() > 2);
    for (at, signer) in signers.iter().enumerate() {
        let runs = signer.folder().status().unwrap().ranges.remove(0).free;
        let expected = (0..48).filter(|&slot| holder[slot as usize] == Some(at));
        assert!(runs.into_iter().flat_map(|(first, last)| first..=last).eq(expected));
    }
}

#[test]
fn skipping_every_other_slot_does_not_grow_the_marks() {
    let mut key = Key::xmss(0, 512);
    (0..512).step_by(2).for_each(|slot| drop(sign(&mut key.signer, slot, 1).unwrap()));
    assert_eq!(key.signer.folder().status().unwrap().remaining, 256);
    assert!(fs::read(key.path("key/high-water.mark")).unwrap().trim_ascii().len() < 1024);
}
