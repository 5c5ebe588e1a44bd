//! Each command's output, exit status and advice.

use std::fs;

use hq_committee::{Committee, parse_signatures};

use crate::harness::{Scratch, line, message, sign};

#[test]
fn a_sampled_committee_depends_on_nothing_that_is_signed() {
    let scratch = Scratch::new();
    let first = scratch.json("sample --out a --members 5 --kind mixed");
    scratch.ok("sample --out b --members 5 --kind mixed --signers 2 --slot 15 --distinct-messages");
    assert_eq!(scratch.read("a/committee.json"), scratch.read("b/committee.json"));
    let (committee, _) = Committee::from_json(&scratch.read("b/committee.json")).unwrap();
    assert_eq!(first["committee_id"], committee.id().to_string());
    assert_eq!(parse_signatures(&scratch.read("b/signatures.jsonl")).len(), 2);
    let reseeded = scratch.json("sample --out c --members 5 --kind mixed --seed 1");
    assert_ne!(reseeded["committee_id"], first["committee_id"]);

    scratch.fails("sample --out d --members 5 --signers 6", 2, "only 5 members");
    scratch.fails("sample --out d --members 1048577", 2, "1 to 1048576 members");
    scratch.fails("sample --out d --members 1 --slot 16", 2, "slots 0 to 15");
    assert!(!scratch.path("d").exists());
}

#[test]
fn keys_join_a_committee() {
    let scratch = Scratch::new();
    scratch.ok("keygen --out a --no-password --slots 4");
    scratch.ok("keygen --out b --no-password --kind bpqs");
    scratch.ok("keygen --out lean --no-password --slots 4 --suite lean");
    let printed = scratch.ok("committee --out c.json a/public.json b").stdout;
    let (committee, _) = Committee::from_json(&scratch.read("c.json")).unwrap();
    assert_eq!(printed, format!("{}\n", committee.id()));
    assert_eq!(committee.signer_of(&line(&scratch.ok(&sign("b", 9, 1))).unwrap()), Ok(1));
    scratch.write("ana.json", scratch.read("a/public.json"));
    assert_eq!(scratch.ok("committee --out c.json --named ana.json b").stdout, printed);
    let (named, _) = Committee::from_json(&scratch.read("c.json")).unwrap();
    assert!(named.members().iter().map(|one| one.name.as_deref()).eq([Some("ana"), Some("b")]));
    scratch.fails("committee --out d.json a lean", 2, "its suite is lean");
    scratch.fails("committee --out d.json a b a", 2, "key");
    assert!(!scratch.path("d.json").exists());
}

#[test]
fn a_password_guards_the_key_and_a_wrong_one_spends_nothing() {
    let scratch = Scratch::new();
    scratch.write("right", "caf\u{e9} au lait\n");
    scratch.write("retyped", "\u{feff}cafe\u{301} au lait\r\n");
    scratch.write("wrong", "cafe au lait\n");
    scratch.fails("keygen --out k", 2, "--no-password");
    scratch.ok("keygen --out k --slots 8 --password-file right");
    scratch.fails("keygen --out k --slots 8 --no-password", 2, "already exists");
    scratch.fails(&sign("k", 1, 1), 2, "--password-file");
    scratch.fails(&(sign("k", 1, 1) + " --password-file wrong"), 2, "wrong password");
    let signed = scratch.ok(&(sign("k", 1, 2) + " --password-file retyped"));
    assert!(scratch.verifies("k", &line(&signed).unwrap()));
    #[cfg(unix)]
    for name in ["k", "k/cache", "k/keystore.json", "k/journal.sqlite", "k/high-water.mark"] {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(
            scratch.path(name).metadata().unwrap().permissions().mode() & 0o077,
            0,
            "{name}"
        );
    }
}

#[test]
fn refusals_exit_with_1_and_inspect_counts() {
    let scratch = Scratch::new();
    scratch.ok("keygen --out k --no-password --first-slot 100 --slots 20");
    let first = scratch.ok(&sign("k", 105, 1));
    assert!(first.stderr.is_empty());
    assert_eq!(scratch.ok(&sign("k", 105, 1)).stdout, first.stdout);
    scratch.fails(&sign("k", 105, 2), 1, "slot 105 is already used");
    scratch.fails(&sign("k", 120, 1), 1, "the slots left are 100-104, 106-119");
    let status = scratch.json("inspect --key k");
    assert_eq!([&status["used"], &status["remaining"], &status["last_used_slot"]], [1, 19, 105]);
    let warned = scratch.ok(&sign("k", 117, 1)).stderr;
    assert!(warned.contains("near its end, with 2 left"));
    (100..120).for_each(|slot| drop(scratch.ok(&sign("k", slot, 1))));
    scratch.fails(&sign("k", 120, 1), 1, "the key is spent");
}

#[test]
fn a_restored_journal_stops_signing_until_it_is_recovered() {
    let scratch = Scratch::new();
    scratch.ok("keygen --out k --no-password --kind bpqs");
    let old = scratch.read("k/journal.sqlite");
    scratch.ok(&sign("k", 5, 1));
    scratch.write("k/journal.sqlite", old);
    scratch.fails(&sign("k", 6, 2), 2, "rolled back");
    let recover = "recover --key k --last-used-slot 5";
    scratch.fails(recover, 2, "--last-used-index");
    scratch.fails(&format!("{recover} --last-used-index none"), 2, "index 0 was used");
    scratch.ok(&format!("{recover} --last-used-index 3"));
    scratch.fails(&sign("k", 5, 2), 1, "not above slot 5");
    scratch.ok(&sign("k", 6, 2));
    assert_eq!(scratch.json("inspect k")["last_used_index"], 4);
}

#[test]
fn export_and_import_leave_one_folder_that_signs() {
    let scratch = Scratch::new();
    scratch.ok("keygen --out a --no-password --slots 50");
    let first = scratch.ok(&sign("a", 5, 1)).stdout;
    scratch.ok("export --key a --out parcel");
    scratch.fails("import parcel/keystore.json --out b", 2, "a keystore alone");
    scratch.fails(&sign("parcel", 6, 1), 1, "run `hq-signer import`");
    scratch.fails(
        "recover --key parcel --last-used-slot 5 --range all",
        1,
        "run `hq-signer import`",
    );
    scratch.ok("import parcel --out b");
    scratch.fails("import parcel --out twice", 1, "exported");
    for stale in ["a", "parcel"] {
        scratch.fails(&sign(stale, 6, 1), 1, "exported");
    }
    assert_eq!(scratch.ok(&sign("b", 5, 1)).stdout, first);
    scratch.fails(&sign("b", 5, 2), 1, "already used");
    scratch.write("key.ssz", [0; 100]);
    scratch.fails("import key.ssz --out c --no-password", 2, "--last-used-slot");
    scratch.fails("import key.ssz --out c --no-password --last-used-slot 1", 2, "not a secret key");
}

#[test]
fn a_saved_checkpoint_shortens_the_next_signature() {
    let scratch = Scratch::new();
    scratch.ok("keygen --out k --no-password --kind bpqs --mode ext");
    scratch.ok(&(sign("k", 0, 1) + " --save-checkpoint c"));
    for slot in 1..4 {
        let signed = scratch.ok(&(sign("k", slot, 1) + " --checkpoint c --save-checkpoint c"));
        assert_eq!(line(&signed).unwrap().signature.len(), 13 + 2 * 1500 + 1 + 32);
    }
    assert!(scratch.verifies("k", &line(&scratch.ok(&sign("k", 3, 1))).unwrap()));
}

#[test]
fn slh_dsa_signs_without_a_journal_only_when_named() {
    let scratch = Scratch::new();
    scratch.ok("keygen --out k --no-password --kind bpqs --mode combined-c --fallback slh-dsa");
    fs::remove_file(scratch.path("k/journal.sqlite")).unwrap();
    scratch.fails(&sign("k", 1, 1), 2, "no journal");
    let signed =
        scratch.ok(&format!("sign --key k --slot 1 --message {} --fallback slh-dsa", message(1)));
    assert!(scratch.verifies("k", &line(&signed).unwrap()));
    assert!(signed.stderr.contains("cannot be proved"));
}

#[test]
fn an_export_does_not_sign_with_slh_dsa_either() {
    let scratch = Scratch::new();
    scratch.ok("keygen --out k --no-password --kind bpqs --mode combined-c --fallback slh-dsa");
    scratch.ok("export --key k --out parcel");
    scratch.fails(&(sign("parcel", 1, 1) + " --fallback slh-dsa"), 1, "never signs");
}

#[test]
fn a_new_password_keeps_the_journal_and_a_wrong_one_changes_nothing() {
    let scratch = Scratch::new();
    scratch.write("old", "old words\n");
    scratch.write("new", "new words\r\n");
    scratch.ok("keygen --out k --slots 8 --no-password");
    let first = scratch.ok(&sign("k", 1, 1)).stdout;
    scratch.fails("passwd --key k", 2, "--new-password-file");
    scratch.ok("passwd --key k --new-password-file old");
    let before = scratch.read("k/keystore.json");
    scratch.fails(
        "passwd --key k --password-file new --new-password-file new",
        2,
        "wrong password",
    );
    assert_eq!(scratch.read("k/keystore.json"), before);
    scratch.ok("passwd --key k --password-file old --new-password-file new");
    scratch.fails(&(sign("k", 1, 1) + " --password-file old"), 2, "wrong password");
    scratch.fails(&(sign("k", 1, 2) + " --password-file new"), 1, "already used");
    assert_eq!(
        scratch.json("passwd --key k --password-file new --remove-password")["has_password"],
        false
    );
    assert_eq!(scratch.ok(&sign("k", 1, 1)).stdout, first);
}

#[test]
fn the_history_follows_a_key_through_an_export_and_a_recovery() {
    let scratch = Scratch::new();
    scratch.ok("keygen --out a --no-password --kind bpqs");
    scratch.ok(&sign("a", 9, 1));
    scratch.ok("recover --key a --last-used-slot 9 --last-used-index 0");
    scratch.ok(&sign("a", 12, 2));
    scratch.ok("export --key a --out parcel");
    scratch.ok("import parcel --out b");
    scratch.ok(&sign("b", 10, 3));
    let row = |slot, byte, index| serde_json::json!({"slot": slot, "message": format!("0x{}", message(byte)), "track": "counter", "index": index});
    let rows = serde_json::json!([row(9, 1, 0), row(10, 3, 2), row(12, 2, 1)]);
    assert_eq!(scratch.json("history --key b")["signatures"], rows);
    let table = scratch.ok("history --key b").stdout;
    assert!(table.ends_with(&format!("12  0x{}  counter 1\n", message(2))), "{table}");
}
