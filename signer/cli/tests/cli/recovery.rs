//! `recover` frees nothing that another folder holds, or that any record shows used.

use crate::harness::{Scratch, sign};

/// `k` has signed slot 100, and has exported 500 to 599 as `parcel`.
fn split_key() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok("keygen --out k --no-password --slots 1024");
    scratch.ok(&sign("k", 100, 1));
    scratch.shell("cp -a k backup");
    scratch.ok("export --key k --out parcel --range 500-599");
    scratch.shell("mkdir whole part; cp k/keystore.json whole; cp parcel/keystore.json part");
    scratch
}

#[test]
fn a_keystore_alone_needs_a_range_and_bounds_it() {
    for machine in ["first", "second"] {
        for range in ["all", "500-599", "0-1023"] {
            let scratch = split_key();
            scratch.move_to(machine);
            let recover = "recover --key part --last-used-slot 550";
            scratch.fails(recover, 2, "--range");
            scratch.fails(&format!("{recover} --range 600-700"), 2, "outside 500-599");
            scratch.ok(&format!("{recover} --range {range}"));
            assert_eq!(scratch.free("part"), [(551, 599)]);
            scratch.fails(
                "import parcel --out twice",
                if machine == "first" { 1 } else { 2 },
                "recover",
            );
            scratch.move_to("first");
            scratch.ok(&sign("k", 600, 1));
        }
    }
}

#[test]
fn a_record_that_may_predate_an_export_needs_a_range_too() {
    let scratch = split_key();
    scratch.shell("rm -r k");
    scratch.move_to("second");
    scratch.fails("recover --key backup --last-used-slot 100", 2, "--range");
    scratch.move_to("first");
    scratch.ok("recover --key backup --last-used-slot 100");
    assert_eq!(scratch.free("backup"), [(101, 499), (600, 1023)]);
}

#[test]
fn exported_slots_stay_closed_unless_they_are_named() {
    let scratch = split_key();
    for range in ["all", "0-1023"] {
        scratch.ok(&format!("recover --key whole --last-used-slot 100 --range {range}"));
        assert_eq!(scratch.free("whole"), [(101, 499), (600, 1023)]);
    }
    scratch.ok("import parcel --out standby");
    scratch.ok(&sign("standby", 500, 1));

    scratch.ok("export --key whole --out lost");
    scratch.shell("rm -r lost; mkdir again; cp k/keystore.json again");
    let recover = "recover --key again --last-used-slot 599 --range";
    scratch.fails(&format!("{recover} all"), 2, "were exported");
    scratch.ok(&format!("{recover} 600-1023"));
    scratch.ok(&sign("standby", 501, 1));
}

#[test]
fn every_other_holder_is_stopped_and_what_it_used_stays_closed() {
    let scratch = split_key();
    scratch.ok("import parcel --out standby");
    scratch.ok(&sign("standby", 550, 1));
    scratch.shell("mv standby renamed");
    scratch.ok("recover --key whole --last-used-slot 7 --range all");
    assert_eq!(scratch.free("whole"), [(101, 499), (551, 1023)]);
    for stopped in ["k", "renamed"] {
        scratch.fails(&sign(stopped, 560, 2), 2, "no longer signs");
    }
    scratch.move_to("second");
    for stopped in ["k", "renamed"] {
        scratch.fails(&sign(stopped, 560, 2), 2, "no longer signs");
    }
    scratch.ok(&sign("whole", 560, 1));
}

#[test]
fn a_copy_finds_its_original_without_the_outside_mark() {
    let scratch = split_key();
    scratch.ok(&sign("k", 200, 1));
    scratch.move_to("second");
    scratch.ok("recover --key backup --last-used-slot 100");
    assert_eq!(scratch.free("backup"), [(201, 499), (600, 1023)]);
    scratch.move_to("first");
    scratch.fails(&sign("k", 201, 1), 2, "no longer signs");
}

#[test]
fn a_stopped_folder_can_take_the_key_back() {
    let scratch = split_key();
    scratch.ok("recover --key whole --last-used-slot 100 --range all");
    scratch.ok(&sign("whole", 300, 1));
    scratch.fails("recover --key k --last-used-slot 100", 2, "--range");
    scratch.ok("recover --key k --last-used-slot 100 --range all");
    assert_eq!(scratch.free("k"), [(301, 499), (600, 1023)]);
    scratch.fails(&sign("whole", 301, 1), 2, "no longer signs");
}

#[test]
fn a_restored_backup_remembers_the_highest_slot_in_a_new_container() {
    let scratch = split_key();
    scratch.ok(&sign("k", 200, 1));
    scratch.shell("cp -r backup/. k");
    scratch.move_to("second");
    scratch.fails("recover --key k --last-used-slot 100", 2, "--range");
    scratch.ok("recover --key k --last-used-slot 100 --range 0-499");
    assert_eq!(scratch.free("k"), [(201, 499)]);
}

#[test]
fn a_backup_of_an_exported_key_stays_exported() {
    let scratch = split_key();
    scratch.ok("export --key k --out gone");
    scratch.fails("recover --key backup --last-used-slot 100 --range all", 1, "exported");
}

#[test]
fn a_bpqs_key_keeps_the_counter_and_slots_that_another_folder_reached() {
    let scratch = Scratch::new();
    scratch.ok("keygen --out k --no-password --kind bpqs --mode vers1 --height 8 --slots 32");
    (0..3).for_each(|slot| drop(scratch.ok(&sign("k", 10 + slot, 1))));
    scratch.ok("export --key k --out parcel --range 6-7");
    scratch.shell("mkdir whole part; cp k/keystore.json whole; cp parcel/keystore.json part");
    let none = "--last-used-slot none --last-used-index none --range all";
    assert_eq!(scratch.json(&format!("recover --key part {none}"))["remaining"], 2);
    scratch.ok(&sign("k", 13, 1));
    scratch.ok(&format!("recover --key whole {none}"));
    assert_eq!(scratch.free("whole"), [(4, 7)]);
    scratch.fails(&sign("whole", 12, 2), 1, "not above slot 13");
}

#[test]
fn a_stopped_original_still_shows_what_it_used() {
    let scratch = split_key();
    scratch.ok(&sign("k", 200, 1));
    scratch.ok("recover --key whole --last-used-slot 200 --range all");
    let listed = scratch.attempt("history --key k");
    assert!(listed.stdout.contains(" 200  0x"));
    assert_eq!(listed.status, Some(2));
    scratch.move_to("second");
    scratch.ok("recover --key backup --last-used-slot 100 --range all");
    assert_eq!(scratch.free("backup"), [(201, 499), (600, 1023)]);
}

#[test]
fn all_leaves_out_what_this_machine_has_never_held_or_has_sent_on() {
    let scratch = split_key();
    scratch.move_to("second");
    scratch.ok(&sign("k", 101, 1));
    scratch.ok("recover --key whole --last-used-slot 101 --range all");
    assert_eq!(scratch.free("whole"), [(102, 499), (600, 1023)]);
    scratch.ok("import parcel --out standby");
    scratch.ok("export --key standby --out onward");
    scratch.fails("recover --key part --last-used-slot none --range all", 2, "were exported");
}

#[test]
fn a_part_of_skipped_slots_is_recovered_like_any_other() {
    let scratch = split_key();
    scratch.ok("import k --out moved");
    scratch.ok("export --key moved --out low --range 20-29");
    scratch.ok("import low --out standby");
    scratch.ok(&sign("standby", 21, 1));
    scratch.ok("recover --key standby --last-used-slot 21");
    assert_eq!(scratch.free("standby"), [(22, 29)]);
    scratch.ok(&sign("moved", 30, 1));
}

#[test]
fn a_floor_past_the_keys_end_is_taken_for_a_typo() {
    let scratch = split_key();
    scratch.fails("recover --key backup --last-used-slot 10000", 2, "check the number");
    scratch.ok(&sign("k", 101, 1));
}
