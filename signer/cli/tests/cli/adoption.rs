//! Folders of journal version 1, which know neither their place nor the outside mark.

use std::fs::File;
use std::time::{Duration, SystemTime};

use crate::harness::{Scratch, sign};

/// `source` has signed slots 2 and 11, after it gave 6 to 9 to `part`, which has signed 7.
fn released() -> Scratch {
    let scratch = Scratch::new();
    scratch.shell("cp -r $REPO/fixtures/keys/v1/split/. $REPO/fixtures/keys/v1/bpqs .");
    scratch
}

#[test]
fn both_halves_of_a_split_key_are_adopted_and_free_nothing_more() {
    for order in [["source", "part"], ["part", "source"]] {
        let scratch = released();
        order.iter().for_each(|key| drop(scratch.free(key)));
        assert_eq!((scratch.free("source"), scratch.free("part")), (vec![(12, 15)], vec![(8, 9)]));
        scratch.ok(&sign("source", 2, 0x11));
        scratch.fails(&sign("source", 2, 1), 1, "already used");
        scratch.fails(&sign("source", 3, 1), 1, "not above slot 11");
        scratch.ok(&sign("source", 14, 1));
        scratch.ok(&sign("source", 13, 1));
        scratch.ok(&sign("part", 9, 1));
        assert_eq!(scratch.json("history --key source")["signatures"].as_array().unwrap().len(), 4);
        scratch.shell("cp -r source copy");
        scratch.fails(&sign("copy", 15, 1), 2, "is a copy");
    }
}

#[test]
fn a_journal_is_adopted_once() {
    let scratch = released();
    scratch.shell("cp -r source twin; cp -r source backup");
    scratch.ok(&sign("source", 12, 1));
    scratch.fails(&sign("twin", 13, 2), 2, "rolled back");
    scratch.ok(&sign("source", 13, 1));
    scratch.shell("cp -r backup/. source");
    for machine in ["first", "second"] {
        scratch.move_to(machine);
        scratch.fails(&sign("source", 13, 2), 2, "rolled back");
        scratch.fails(&sign("twin", 13, 2), 2, "hq-signer recover");
    }
}

#[test]
fn a_backup_that_was_adopted_first_stops_when_the_real_folder_shows_up() {
    let scratch = released();
    scratch.shell("cp -r source newer");
    let journal = rusqlite::Connection::open(scratch.path("newer/journal.sqlite")).unwrap();
    journal
        .execute_batch(
            "INSERT INTO signatures VALUES ('xmss', 12, 12, zeroblob(32));
             UPDATE state SET json = json_set(json, '$.sequence', 9, '$.last_used.slot', 12, '$.free[0].first', 13)",
        )
        .unwrap();
    scratch.ok(&sign("source", 14, 1));
    scratch.fails(&sign("newer", 13, 1), 2, "adopted before");
    scratch.fails(&sign("source", 12, 1), 2, "no longer signs");
}

#[test]
fn a_released_folder_is_not_adopted_without_its_mark_or_after_a_recovery_elsewhere() {
    let scratch = released();
    scratch.shell("mkdir bare; cp source/keystore.json bare; rm bpqs/high-water.mark");
    scratch.fails(&sign("bpqs", 4, 1), 2, "missing or empty");
    scratch.ok("recover --key bpqs --last-used-slot 3 --last-used-index 0");
    scratch.ok("recover --key bare --last-used-slot 11 --range all");
    scratch.fails(&sign("source", 12, 1), 2, "has held the same one-time keys");
    scratch.ok(&sign("bare", 12, 1));
}

/// A program of version 1 reads only this row, and neither signs nor recovers an exported key.
#[test]
fn version_1_reads_a_new_or_adopted_journal_as_exported() {
    let scratch = released();
    scratch.ok("inspect source");
    scratch.ok("keygen --out new --no-password --slots 4");
    for key in ["source", "new"] {
        let journal = rusqlite::Connection::open(scratch.path(key).join("journal.sqlite")).unwrap();
        let sql = "SELECT json ->> 'version', json ->> 'standing', json ->> 'free' FROM state";
        let row: (u32, String, String) = journal.query_row(sql, [], |row| row.try_into()).unwrap();
        assert_eq!(row, (1, "exported".into(), "[]".into()));
    }
}

#[test]
fn time_since_the_highest_signature_widens_the_stride() {
    let scratch = Scratch::new();
    scratch.shell("cp -r $REPO/fixtures/keys/v1/wallet k");
    let mark = File::options().write(true).open(scratch.path("k/high-water.mark")).unwrap();
    mark.set_modified(SystemTime::now() - Duration::from_secs(100_000)).unwrap();
    scratch.fails(&sign("k", 200_000, 1), 1, "--jump");
    scratch.ok(&sign("k", 100_000, 1));
    scratch.fails(&sign("k", 105_000, 1), 1, "--jump");
}

#[test]
fn the_samples_of_version_2_open() {
    let scratch = Scratch::new();
    scratch.shell("cp -r $REPO/fixtures/keys/v2/. .; cp -r state \"$XDG_STATE_HOME\"");
    scratch.ok("import export --out imported");
    assert_eq!(scratch.free("imported"), [(8, 11)]);
    // A checkout is a copy, so the folder that signed can only be recovered.
    scratch.fails(&sign("xmss", 4, 1), 2, "is a copy");
    scratch.ok("recover --key xmss --last-used-slot 3");
    assert_eq!(scratch.free("xmss"), [(4, 7), (12, 15)]);
    assert_eq!(scratch.json("history --key xmss")["signatures"][0]["slot"], 3);
}
