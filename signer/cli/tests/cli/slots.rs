//! A mistyped slot costs that slot alone.

use crate::harness::{Scratch, line, sign};

#[test]
fn a_far_slot_needs_jump_and_closes_nothing_below_it() {
    for (kind, far) in [("--first-slot 6000 --slots 5000", 10_999), ("--kind bpqs", u32::MAX)] {
        let scratch = Scratch::new();
        scratch.ok(&format!("keygen --out k --no-password {kind}"));
        scratch.ok(&sign("k", 6499, 1));
        scratch.fails(&sign("k", far, 1), 1, "--jump");
        scratch.fails(&sign("k", 6499 + 4097, 1), 1, "--jump");
        assert_eq!(scratch.json("inspect k")["last_used_slot"], 6499);
        scratch.ok(&sign("k", 6499 + 4096, 1));
        scratch.ok(&(sign("k", far, 2) + " --jump"));
        scratch.ok(&sign("k", far, 2));
        let signed = scratch.ok(&sign("k", 6500, 1));
        assert!(scratch.verifies("k", &line(&signed).unwrap()) && signed.stderr.is_empty());
        scratch.fails(&sign("k", 6500, 2), 1, "already used");
        assert_eq!(scratch.json("inspect k")["last_used_slot"], far);
    }
}

#[test]
fn a_first_slot_is_any_that_a_clock_could_have_reached() {
    let scratch = Scratch::new();
    scratch.ok("keygen --out k --no-password --kind bpqs");
    scratch.fails(&sign("k", u32::MAX, 1), 1, "--jump");
    scratch.ok(&sign("k", 1_000_000_000, 1));
}

#[test]
fn exported_and_recovered_slots_have_no_row_and_are_not_free() {
    let scratch = Scratch::new();
    scratch.ok("keygen --out k --no-password --slots 100");
    scratch.ok("recover --key k --last-used-slot 9");
    scratch.ok("export --key k --out ahead --range 30-39");
    scratch.ok(&sign("k", 50, 1));
    scratch.fails("export --key k --out no --range 45-55", 2, "not within the unused");
    scratch.ok("export --key k --out behind --range 20-24");
    assert_eq!(scratch.free("k"), [(10, 19), (25, 29), (40, 49), (51, 99)]);
    scratch.fails(&sign("k", 5, 1), 1, "not above slot 9");
    for exported in [22, 35] {
        scratch.fails(&sign("k", exported, 1), 1, "outside the key's range here");
    }
    scratch.ok("import behind --out standby");
    scratch.ok(&sign("standby", 22, 1));
    assert_eq!(scratch.free("standby"), [(20, 21), (23, 24)]);
    scratch.ok(&sign("k", 25, 1));
}
