//! However a folder is copied or put back, one folder signs. However it is moved, it still does.

use crate::harness::{Scratch, sign};

const RECOVER: &str = "hq-signer recover";

fn used_key() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok("keygen --out k --no-password --slots 64");
    scratch.ok(&sign("k", 1, 1));
    scratch
}

#[test]
fn a_copy_does_not_sign_here_or_elsewhere_and_the_original_goes_on() {
    for copy in [
        "cp -r k copy",
        "cp -a k copy",
        "cp -al k copy",
        "mkdir copy; tar -C k -cf - . | tar -C copy -xf -",
    ] {
        let scratch = used_key();
        scratch.shell(copy);
        for machine in ["second", "first"] {
            scratch.move_to(machine);
            scratch.fails(&sign("copy", 2, 2), 2, RECOVER);
            scratch.fails("export --key copy --out parcel", 2, "is a copy");
            scratch.fails("import copy --out new", 2, "is a copy");
        }
        scratch.ok(&sign("k", 2, 1));
    }
}

#[test]
fn a_backup_that_is_put_back_does_not_sign_even_in_a_new_container() {
    for restore in [
        "cp -r backup/. k",
        "tar -C backup -cf - . | tar -C k -xf -",
        "rm -r k/*; cp -a backup/. k",
        "rm -r k; cp -a backup k",
        "cp backup/journal.sqlite k; rm k/high-water.mark",
        "cp backup/journal.sqlite k; : > k/high-water.mark",
    ] {
        for machine in ["first", "second"] {
            let scratch = used_key();
            scratch.shell("cp -a k backup");
            scratch.ok(&sign("k", 2, 1));
            scratch.shell(restore);
            scratch.move_to(machine);
            scratch.fails(&sign("k", 2, 2), 2, RECOVER);
            scratch.ok("recover --key k --last-used-slot 2 --range all");
            scratch.ok(&sign("k", 3, 1));
        }
    }
}

#[test]
fn the_outside_mark_alone_shows_a_perfect_restore() {
    let scratch = used_key();
    scratch.shell("cp -a k backup");
    scratch.ok(&sign("k", 2, 1));
    scratch.shell("rm k/change-*; cp -a backup/. k");
    scratch.fails(&sign("k", 2, 2), 2, "rolled back");
}

#[test]
fn a_missing_or_empty_mark_stops_signing() {
    for lose in ["rm k/high-water.mark", ": > k/high-water.mark"] {
        let scratch = used_key();
        scratch.shell(lose);
        scratch.fails(&sign("k", 2, 1), 2, "missing or empty");
        scratch.ok("recover --key k --last-used-slot 1");
        scratch.ok(&sign("k", 2, 1));
    }
}

#[test]
fn a_rename_a_link_and_a_new_container_keep_a_key_signing() {
    let scratch = used_key();
    scratch.shell("mkdir deep; mv k deep/renamed; ln -s deep/renamed link; chmod -R u+rw deep; touch deep/renamed/*");
    scratch.ok(&sign("deep/renamed", 2, 1));
    for (slot, machine) in [(3, "second"), (4, "third"), (5, "first")] {
        scratch.move_to(machine);
        scratch.ok(&sign("link", slot, 1));
        scratch.fails(&sign("link", slot - 1, 2), 1, "already used");
    }
}

#[test]
fn of_two_copies_of_an_export_one_is_imported() {
    for range in ["", " --range 10-19"] {
        let scratch = used_key();
        scratch.ok(&format!("export --key k --out parcel{range}"));
        scratch.shell("cp -r parcel usb; cp -r parcel spare");
        scratch.move_to("second");
        scratch.ok("import usb --out new");
        scratch.fails("import spare --out twice", 1, "a copy of this export was imported");
        scratch.fails(&sign("spare", 10, 2), 1, "imported");
        assert!(!scratch.path("twice").exists());
        scratch.ok(&sign("new", 10, 1));
    }
}

#[test]
fn an_export_and_its_copy_find_each_other_in_a_new_container() {
    for [first, second] in [["parcel", "copy"], ["copy", "parcel"]] {
        let scratch = used_key();
        scratch.ok("export --key k --out parcel");
        scratch.shell("cp -r parcel copy");
        scratch.ok(&format!("import {first} --out new"));
        scratch.move_to("second");
        scratch.fails(&format!("import {second} --out twice"), 1, "imported");
    }
}

/// Two machines cannot see each other, until both folders turn up on one.
#[test]
fn of_two_signers_that_meet_none_signs_what_the_other_has_used() {
    for both_signed in [false, true] {
        let scratch = used_key();
        scratch.ok("export --key k --out parcel");
        scratch.shell("cp -r parcel copy; mv parcel usb");
        scratch.ok("import usb --out a");
        scratch.ok(&sign("a", 3, 1));
        scratch.move_to("second");
        scratch.ok("import copy --out b");
        if both_signed {
            scratch.ok(&sign("b", 9, 2));
        }
        scratch.fails(&sign("a", 9, 1), 2, "recover");
        scratch.fails(&sign("b", 3, 2), 2, "no longer signs");
    }
}

#[test]
fn an_export_from_a_fork_does_not_bring_back_what_this_machine_has_used() {
    let scratch = used_key();
    scratch.shell("cp -r k fork");
    scratch.ok(&sign("k", 20, 1));
    scratch.shell("mv k unseen");
    scratch.move_to("second");
    scratch.ok("recover --key fork --last-used-slot 1 --range all");
    scratch.ok(&sign("fork", 30, 1));
    scratch.ok("export --key fork --out parcel");
    scratch.move_to("first");
    scratch.fails("import parcel --out new", 2, RECOVER);
    scratch.fails(&sign("unseen", 30, 2), 2, "no longer signs");
    scratch.ok("recover --key parcel --last-used-slot 30 --range all");
    assert_eq!(scratch.free("parcel"), [(31, 63)]);
}

#[test]
fn a_key_returns_to_a_machine_whose_old_export_stays_dead() {
    let scratch = used_key();
    scratch.ok(&sign("k", 5, 1));
    scratch.ok("export --key k --out there");
    scratch.shell("cp -r there left-behind");
    scratch.move_to("second");
    scratch.ok("import there --out abroad");
    scratch.ok(&sign("abroad", 3, 1));
    scratch.ok("export --key abroad --out back");
    scratch.move_to("first");
    scratch.ok("import back --out home");
    assert_eq!(scratch.free("home"), [(0, 0), (2, 2), (4, 4), (6, 63)]);
    scratch.fails("import left-behind --out twice", 1, "imported");
}

#[test]
fn without_a_place_for_the_outside_mark_nothing_is_made_or_signed() {
    let scratch = used_key();
    scratch.move_to("a file");
    std::fs::write(scratch.state_home(), "").unwrap();
    scratch.fails(&sign("k", 2, 1), 2, "set XDG_STATE_HOME");
    scratch.fails("keygen --out new --no-password", 2, "set XDG_STATE_HOME");
    scratch.move_to("first");
    scratch.ok(&sign("k", 2, 2));
}

#[test]
fn a_damaged_outside_mark_stops_signing_and_a_later_format_is_left_alone() {
    let scratch = used_key();
    let replace = |text: &str| {
        scratch.shell(&format!("for file in \"$XDG_STATE_HOME\"/hashquorum/keys/*.json; do echo '{text}' > \"$file\"; done"));
    };
    replace(r#"{"version": 2}"#);
    scratch.fails("recover --key k --last-used-slot 1", 2, "later release");
    replace("");
    scratch.fails(&sign("k", 2, 1), 2, RECOVER);
    scratch.ok("recover --key k --last-used-slot 1");
    scratch.ok(&sign("k", 2, 1));
}
