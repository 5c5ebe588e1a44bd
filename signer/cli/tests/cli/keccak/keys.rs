//! Making a key, importing a seed, and signing.

use serde_json::json;

use super::pledges::records;
use super::{SEED, stored_lines, with_stored_key};
use crate::harness::{Scratch, line, sign};

#[test]
fn a_new_key_has_every_slot_but_the_chains() {
    let scratch = Scratch::new();
    let status = scratch.json("keygen --out k --suite keccak --no-password");
    assert_eq!([&status["suite"], &status["remaining"]], [&json!("keccak"), &json!(u32::MAX)]);
    assert_eq!(scratch.free("k"), [(1, u32::MAX)]);
    scratch.fails(&sign("k", 0, 1), 1, "outside the key's range");
    scratch.fails(&sign("k", 1_700_000_000, 1), 1, "give --jump");
}

#[test]
fn the_suite_says_that_it_lacks_bpqs() {
    for command in ["keygen --no-password", "sample --members 2"] {
        let command = format!("{command} --out k --suite keccak --kind bpqs");
        Scratch::new().fails(&command, 2, "the keccak suite has no BPQS keys");
    }
}

#[test]
fn a_seed_gives_the_stored_key_and_signature() {
    let (scratch, [at_3, _]) = (Scratch::new(), stored_lines());
    scratch.write("seed", format!("\u{feff}0x{SEED}\r\n"));
    scratch.fails("import seed --out k --no-password", 2, "--last-used-slot");
    let typed = scratch.run(&format!("import {SEED} --out k --no-password --last-used-slot 2"), 2);
    assert!(!typed.says("only in a file").stderr.contains(SEED));

    let spent = format!("import seed --out k --no-password --last-used-slot {}", u32::MAX);
    scratch.fails(&spent, 2, "would close all the key's slots");

    scratch.ok("import - --out k --no-password --last-used-slot 2 < seed");
    scratch.fails(&sign("k", 2, 0x11), 1, "not above slot 2");
    assert_eq!(line(&scratch.ok(&sign("k", 3, 0x11))), Some(at_3));
    scratch.fails(&sign("k", 3, 0x12), 1, "already used");

    scratch.write("seed", hq_scheme::decode_hex(SEED).unwrap());
    scratch.ok("export --key k --out packed");
    let again = "import seed --out again --no-password --last-used-slot 9";
    scratch.fails(again, 2, "imported before");

    // A second keystore of the seed takes over what the journals of the first recorded.
    scratch.shell("mv packed mislaid");
    scratch.fails(again, 2, "hq-signer recover");
    scratch.ok("recover --key again --last-used-slot 9 --range 10-20");
    assert_eq!(records(&scratch, "again"), records(&scratch, "k"));
}

#[test]
fn the_stored_key_signs_from_its_cache_in_any_order() {
    let (scratch, [_, at_300]) = (with_stored_key(), stored_lines());
    let cache = || scratch.path("k/cache").metadata().unwrap().modified().unwrap();
    let before = cache();
    scratch.shell("diff -r k/cache \"$REPO/fixtures/keys/v3/keccak/cache\"");
    for slot in [300, 131_071, 65_535, 300] {
        let signed = line(&scratch.ok(&(sign("k", slot, 0x11) + " --jump"))).unwrap();
        assert!(scratch.verifies("k", &signed) && (slot != 300 || signed == at_300));
    }
    assert_eq!(cache(), before, "a tree was computed again");
}

#[test]
fn a_damaged_top_tree_is_built_again() {
    let (scratch, [_, at_300], name) = (with_stored_key(), stored_lines(), "k/cache/top.bin");
    let (good, mut damaged) = (scratch.read(name), scratch.read(name));
    damaged[100] ^= 1;
    scratch.write(name, damaged);
    assert_eq!(line(&scratch.ok(&sign("k", 300, 0x11))), Some(at_300));
    assert_eq!(scratch.read(name), good);
}
