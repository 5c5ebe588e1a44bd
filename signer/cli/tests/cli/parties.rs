//! A threshold party's folder is bound to its place, and kept safe, as a key's is.

use std::fs;
use std::process::Child;

use hq_testkit::Ran;
use hq_threshold::loopback_address;

use crate::harness::{Scratch, message};
use crate::strace::{at_every_call, inject};

const RECOVER: &str = "hq-signer threshold recover";
const KEYGEN: &str = "threshold keygen --cluster c.json --party";

/// Three parties `0` to `2` with identities, and a cluster of `slots`.
fn cluster(options: &str) -> Scratch {
    let scratch = Scratch::new();
    for name in ["0", "1", "2", "dealer", "helper"] {
        scratch.ok(&init(name));
    }
    scratch.ok(&format!("threshold cluster --out c.json --quorum 3 --faults 1 {options} 0 1 2"));
    scratch
}

fn init(name: &str) -> String {
    format!("threshold init --out {name} --address {} --no-password", loopback_address().unwrap())
}

fn start(scratch: &Scratch, command: &str, parties: &[&str]) -> Vec<Child> {
    parties.iter().map(|party| scratch.start(&format!("{command} {party}"))).collect()
}

#[track_caller]
fn finish(children: Vec<Child>) -> Vec<String> {
    let said = |child: Child| {
        let ran = Ran::after(child);
        assert!(ran.succeeded(), "{ran:?}");
        ran.stderr
    };
    children.into_iter().map(said).collect()
}

fn with_key(slots: u32) -> Scratch {
    let scratch = cluster(&format!("--protocol mpc --slots {slots}"));
    finish(start(&scratch, &KEYGEN.replace("--party", "--prepare 99 --party"), &["0", "1", "2"]));
    scratch
}

/// One party's request, which nobody joins.
fn alone(party: &str, slot: u32, byte: u8) -> String {
    format!(
        "threshold sign --party {party} --slot {slot} --message {} --timeout 0.01 --grace 0",
        message(byte)
    )
}

/// Whether the party went as far as to state its message to the others.
fn states(scratch: &Scratch, party: &str, slot: u32, byte: u8) -> bool {
    scratch.attempt(&alone(party, slot, byte)).stderr.contains("only 1 of the 3")
}

#[test]
fn a_copied_or_restored_party_states_nothing_until_it_is_recovered() {
    let scratch = with_key(4);
    scratch.shell("cp -r 0 copy; mv 0 renamed");
    scratch.fails(&alone("copy", 0, 1), 2, RECOVER);
    assert!(states(&scratch, "renamed", 1, 1));
    scratch.ok("threshold recover --party copy --last-used-slot none");
    scratch.fails(&alone("renamed", 2, 1), 2, RECOVER);
    assert!(!states(&scratch, "copy", 1, 2) && states(&scratch, "copy", 2, 2));

    scratch.shell("cp -a 1 backup");
    assert!(states(&scratch, "1", 1, 1));
    scratch.shell("cp -r backup/. 1");
    scratch.move_to("second");
    scratch.fails(&alone("1", 1, 2), 2, "rolled back");
}

#[test]
fn a_released_party_is_adopted_once() {
    let scratch = Scratch::new();
    scratch.shell("cp -r $REPO/fixtures/threshold/v1/mpc/0 party; cp -r party twin");
    assert_eq!(scratch.json("history --key party")["signatures"][0]["slot"], 5);
    scratch.fails("threshold inspect --party twin", 2, "rolled back");
}

#[test]
fn one_operators_typo_costs_one_slot_and_the_end_is_announced() {
    let scratch = with_key(40);
    let sign = |slot: u32| {
        let command =
            format!("threshold sign --slot {slot} --message {} --grace 30 --party", message(1));
        finish(start(&scratch, &command, &["0", "1", "2"]))
    };
    assert!(states(&scratch, "0", 39, 9));
    assert!(sign(3).iter().all(String::is_empty));
    assert!(sign(37)[1].contains("near its end, with 2 left"));
    assert_eq!(
        scratch.json("threshold inspect --party 1")["prepared"],
        serde_json::json!([[0, 39]])
    );
    scratch.write("pw", "words");
    scratch.ok("passwd --key 0 --new-password-file pw");
    scratch.fails(&(alone("0", 3, 2) + " --password-file pw"), 1, "already used");
}

#[test]
fn a_party_refuses_a_far_slot_before_it_records_it() {
    let scratch = cluster("--protocol dealer --dealer dealer --helper helper --slots 4200");
    let dealer =
        start(&scratch, "threshold deal --cluster c.json --out store --party", &["dealer"]);
    finish(start(&scratch, KEYGEN, &["0", "1", "2"]));
    finish(dealer);
    assert!(states(&scratch, "0", 1, 1));
    scratch.fails(&alone("0", 4199, 1), 1, "--jump");
    scratch.fails(&(alone("0", 4199, 2) + " --jump"), 1, "only 1 of the 3");
    assert!(states(&scratch, "0", 2, 1));
}

#[test]
#[ignore = "needs strace"]
fn with_strace_init_leaves_no_draft_that_opens() {
    at_every_call(|call| {
        let (scratch, init) = (Scratch::new(), init("party"));
        let killed = inject(&scratch, call, "signal=KILL", &init).is_some();
        scratch.attempt(&init);
        for entry in fs::read_dir(scratch.path("")).unwrap().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            let opens =
                scratch.attempt(&format!("passwd --key {name} --remove-password")).succeeded();
            assert_eq!(opens, name == "party", "{call:?}");
        }
        killed
    });
}

/// The party is backed up as the kill left it. Both it and the backup then finish the same key.
#[test]
#[ignore = "needs strace"]
fn with_strace_keygen_leaves_one_folder_of_a_party() {
    at_every_call(|call| {
        let scratch = cluster("--protocol mpc --slots 2");
        let others = start(&scratch, KEYGEN, &["1", "2"]);
        let killed = inject(&scratch, call, "signal=KILL", &format!("{KEYGEN} 0")).is_some();
        for mut other in others {
            other.kill().and_then(|()| other.wait()).unwrap();
        }
        scratch.shell("cp -r 0 backup");
        let early = states(&scratch, "0", 0, 1);
        finish(start(&scratch, KEYGEN, &["0", "1", "2"]));
        assert_ne!(early, states(&scratch, "0", 0, 2), "{call:?}");
        if scratch.path("backup/unfinished/seed.bin").exists() {
            let others = start(&scratch, KEYGEN, &["1", "2"]);
            scratch.fails(&format!("{KEYGEN} backup"), 2, RECOVER);
            finish(others);
        }
        assert!(!states(&scratch, "backup", 0, 3), "{call:?}");
        killed
    });
}

#[test]
#[ignore = "needs strace"]
fn with_strace_recover_leaves_one_folder_of_a_party() {
    let recover = "threshold recover --party copy --last-used-slot none";
    at_every_call(|call| {
        let scratch = with_key(2);
        scratch.shell("cp -r 0 copy");
        let killed = inject(&scratch, call, "signal=KILL", recover).is_some();
        let early = [states(&scratch, "0", 0, 1), states(&scratch, "copy", 0, 2)];
        scratch.ok(&recover.replace("none", if early[1] { "0" } else { "none" }));
        let late = [states(&scratch, "0", 0, 3), states(&scratch, "copy", 0, 4)];
        assert_eq!(early.iter().chain(&late).filter(|stated| **stated).count(), 1, "{call:?}");
        assert!(states(&scratch, "copy", 1, 1) && !states(&scratch, "0", 1, 2), "{call:?}");
        killed
    });
}
