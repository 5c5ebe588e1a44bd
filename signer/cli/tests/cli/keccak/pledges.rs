//! A top one-time key signs one bottom root, and a slot has one `rho`, whatever happens to the
//! cache or the journal.

use std::fs;

use rusqlite::Connection;

use super::{stored_lines, with_stored_key};
use crate::harness::{Scratch, line, sign};
use crate::strace::inject;

fn journal(scratch: &Scratch, key: &str) -> Connection {
    Connection::open(scratch.path(&format!("{key}/journal.sqlite"))).unwrap()
}

/// Each tree that the journal of `key` has a record of, with its root and `rho`.
pub fn records(scratch: &Scratch, key: &str) -> Vec<(u32, Vec<u8>, Vec<u8>)> {
    let journal = journal(scratch, key);
    let mut rows = journal.prepare("SELECT * FROM bottom_roots").unwrap();
    rows.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect()
}

fn jump(key: &str, slot: u32) -> String {
    sign(key, slot, 1) + " --jump"
}

#[test]
fn another_root_or_rho_is_refused_after_an_export_and_a_recovery_too() {
    for column in ["root", "rho"] {
        let scratch = with_stored_key();
        let refuses = |key, slot| scratch.fails(&sign(key, slot, 1), 2, "tree of slots 0-65535");
        let other = format!("UPDATE bottom_roots SET {column} = zeroblob(16)");
        assert_eq!(journal(&scratch, "k").execute(&other, []), Ok(1));
        refuses("k", 4);
        // The journal that the first recovery set aside still has the true record.
        let recover = "recover --key k --last-used-slot 4";
        scratch.fails(recover, 2, "record different roots for the tree of slots 0-65535");
        scratch.shell("rm k/before-*");
        scratch.fails("export --key k --out part --range 100-199", 2, "tree of slots 0-65535");
        scratch.ok("export --key k --out packed");
        scratch.ok("import packed --out moved");
        refuses("moved", 5);
        // This folder's own journal is lost, and the ledger leads to another.
        scratch.shell("mkdir bare && cp -r moved/keystore.json moved/cache bare");
        scratch.ok("recover --key bare --last-used-slot 5 --range all");
        refuses("bare", 6);
        scratch.ok(&jump("bare", 65_536));
    }
}

#[test]
fn a_repeated_request_takes_the_recorded_rho_in_any_folder() {
    let scratch = with_stored_key();
    let signature = line(&scratch.ok(&sign("k", 4, 1))).unwrap().signature;
    let other = "UPDATE rhos SET rho = zeroblob(16) WHERE slot = 4 AND rho = ?";
    assert_eq!(journal(&scratch, "k").execute(other, [&signature[4..20]]), Ok(1));
    scratch.ok("export --key k --out packed");
    scratch.ok("import packed --out moved");
    scratch.fails(&sign("moved", 4, 1), 2, "Nothing was signed");
}

#[test]
fn the_stored_journal_has_the_root_and_both_rhos_of_its_signature() {
    let (scratch, [at_3, _]) = (Scratch::new(), stored_lines());
    scratch.shell("cp -r \"$REPO/fixtures/keys/v3/keccak\" k");
    let rho = journal(&scratch, "k").query_row("SELECT * FROM rhos", [], |row| row.try_into());
    assert_eq!(rho, Ok((3, at_3.signature[4..20].to_vec())));
    let [(0, _, top_rho)] = &records(&scratch, "k")[..] else { panic!("one root is signed") };
    assert_eq!(top_rho, &at_3.signature[1204..1220]);
}

#[test]
fn exporting_far_slots_leaves_the_trees_that_sign_now() {
    let scratch = with_stored_key();
    scratch.ok("export --key k --out packed --range 200000-262143");
    for tree in ["k/cache/bottom-00000", "k/cache/bottom-00001", "packed/cache/bottom-00003"] {
        assert!(scratch.path(&format!("{tree}.bin")).exists(), "{tree}");
    }
}

#[test]
fn a_recovery_reads_the_journals_that_were_set_aside() {
    let scratch = with_stored_key();
    let before = records(&scratch, "k");
    scratch.write("k/journal.sqlite", "damaged");
    scratch.ok("recover --key k --last-used-slot 3 --range all");
    assert_eq!(records(&scratch, "k"), before);
}

#[test]
fn both_parts_of_a_split_tree_have_its_record_before_either_signs() {
    let scratch = with_stored_key();
    scratch.ok("export --key k --out packed --range 70000-196607");
    scratch.ok("import packed --out part");
    let before = records(&scratch, "k");
    assert_eq!(Vec::from_iter(before.iter().map(|record| record.0)), [0, 1]);
    assert_eq!(records(&scratch, "part"), before);
    let top_layer =
        |key, slot| line(&scratch.ok(&jump(key, slot))).unwrap().signature.split_off(1204);
    assert_eq!(top_layer("k", 69_999), top_layer("part", 70_000));
}

#[test]
fn after_a_recovery_with_no_record_a_damaged_cache_still_gives_the_same_root() {
    let scratch = Scratch::new();
    scratch.shell("mkdir k && cp -r \"$REPO\"/fixtures/keys/v3/keccak/[kc]* k && rm k/change-*");
    scratch.ok("recover --key k --last-used-slot 3 --range all");
    let (name, [_, at_300]) = ("k/cache/bottom-00000.bin", stored_lines());
    let (good, mut damaged) = (scratch.read(name), scratch.read(name));
    // The last twig, of which the signature shows only an ancestor.
    damaged[5 + 255 * 16] ^= 1;
    scratch.write(name, damaged);
    assert_eq!(line(&scratch.ok(&sign("k", 300, 0x11))), Some(at_300));
    assert_eq!(scratch.read(name), good);
}

#[test]
fn a_journal_from_before_a_record_counts_as_rolled_back() {
    let scratch = with_stored_key();
    let before = scratch.read("k/journal.sqlite");
    // The export fails after the record, so nothing else changes.
    scratch.fails("export --key k --out k/cache --range 70000-70001", 2, "already exists");
    assert_eq!(records(&scratch, "k").len(), 2);
    fs::write(scratch.path("k/journal.sqlite"), before).unwrap();
    scratch.fails(&jump("k", 70_000), 2, "rolled back");
}

#[test]
#[ignore = "needs strace"]
fn with_strace_no_signature_leaves_before_its_root_is_on_disk() {
    let (request, mut printed, mut faults) = (jump("k", 65_536), Vec::new(), 0);
    for (call, fault) in [("fsync", "signal=KILL"), ("unlink", "error=EROFS")] {
        for nth in 1.. {
            let scratch = with_stored_key();
            let Some(interrupted) = inject(&scratch, (call, nth), fault, &request) else { break };
            let is_recorded = records(&scratch, "k").len() == 2;
            assert!(is_recorded || interrupted.stdout.is_empty(), "{fault} at {call} {nth}");
            printed.push(line(&scratch.ok(&request)).unwrap());
            assert_eq!(records(&scratch, "k").len(), 2);
            faults += 1;
        }
    }
    assert!(faults > 10 && printed.iter().all(|line| *line == printed[0]), "{faults} faults");
}
