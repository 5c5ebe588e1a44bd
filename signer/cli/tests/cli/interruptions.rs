//! A kill at every file operation of each command that makes a signer. Then every folder that is
//! left is asked to sign, and the command is run again.

use std::collections::{HashMap, HashSet};
use std::fs;

use crate::harness::{Scratch, line, sign};
use crate::strace::{at_every_call, inject};

const KEYGEN: &str = "keygen --out k --no-password --slots 16";

/// What has been signed, by public key and slot.
#[derive(Default)]
struct Seen {
    messages: HashMap<(Vec<u8>, u32), u8>,
    tries: u8,
}

impl Seen {
    /// Asks every folder for a new message at `slot`, and names those that gave one.
    #[track_caller]
    fn try_all(&mut self, scratch: &Scratch, slot: u32) -> Vec<String> {
        let mut signers = folders(scratch);
        signers.retain(|name| {
            self.tries += 1;
            let output = scratch.attempt(&sign(name, slot, self.tries));
            assert_ne!(output.status, Some(101), "{output:?}");
            if line(&output).is_some() {
                let key = scratch.read(&format!("{name}/public.json"));
                assert_eq!(
                    self.messages.insert((key, slot), self.tries),
                    None,
                    "{name} signed again"
                );
                assert!(!name.starts_with('.'), "a draft signed");
            }
            output.succeeded()
        });
        signers
    }

    /// Gives each draft an ordinary name, and imports whatever can be imported.
    fn try_harder(&mut self, scratch: &Scratch, slot: u32) {
        for (at, name) in folders(scratch).into_iter().enumerate() {
            if name.starts_with('.') {
                fs::rename(scratch.path(&name), scratch.path(&format!("draft-{at}"))).unwrap();
            }
        }
        self.try_all(scratch, slot);
        for name in folders(scratch) {
            scratch.attempt(&format!("import {name} --out from-{name}"));
        }
        self.try_all(scratch, slot);
    }
}

fn folders(scratch: &Scratch) -> Vec<String> {
    let all = fs::read_dir(scratch.path("")).unwrap().map(Result::unwrap);
    let keys = all.filter(|entry| entry.path().join("keystore.json").exists());
    keys.map(|entry| entry.file_name().into_string().unwrap()).collect()
}

/// Kills `command` after `setup`, and runs it again and then `finish`, after which `signer` must
/// sign. Gives each set of folders that could sign straight after a kill.
pub fn interrupt(
    setup: impl Fn(&Scratch),
    command: &str,
    finish: &[&str],
    signer: &str,
) -> HashSet<Vec<String>> {
    let mut outcomes = HashSet::new();
    at_every_call(|call| {
        let (scratch, mut seen) = (Scratch::new(), Seen::default());
        setup(&scratch);
        if inject(&scratch, call, "signal=KILL", command).is_none() {
            return false;
        }
        outcomes.insert(seen.try_all(&scratch, 3));
        let again = scratch.attempt(command);
        seen.try_all(&scratch, 3);
        finish.iter().for_each(|command| drop(scratch.ok(command)));
        seen.try_all(&scratch, 3);
        assert_eq!(seen.try_all(&scratch, 6), [signer], "{call:?}: {again:?}");
        seen.try_harder(&scratch, 6);
        true
    });
    outcomes
}

fn sets(sets: &[&[&str]]) -> HashSet<Vec<String>> {
    sets.iter().map(|set| set.iter().map(ToString::to_string).collect()).collect()
}

fn used_key(scratch: &Scratch) {
    scratch.ok(KEYGEN);
    scratch.ok(&sign("k", 1, 0));
}

#[test]
#[ignore = "needs strace"]
fn with_strace_keygen() {
    assert_eq!(interrupt(|_| (), KEYGEN, &[], "k"), sets(&[&[], &["k"]]));
}

#[test]
#[ignore = "needs strace"]
fn with_strace_export() {
    let seen =
        interrupt(used_key, "export --key k --out parcel", &["import parcel --out new"], "new");
    assert_eq!(seen, sets(&[&[], &["k"]]));
}

#[test]
#[ignore = "needs strace"]
fn with_strace_export_of_a_range() {
    let export = "export --key k --out parcel --range 4-7";
    interrupt(used_key, export, &["import parcel --out new"], "new");
}

#[test]
#[ignore = "needs strace"]
fn with_strace_import() {
    let exported = |scratch: &Scratch| {
        used_key(scratch);
        scratch.ok("export --key k --out parcel");
    };
    assert_eq!(interrupt(exported, "import parcel --out new", &[], "new"), sets(&[&[], &["new"]]));
}

#[test]
#[ignore = "needs strace"]
fn with_strace_recover() {
    let copied = |scratch: &Scratch| {
        used_key(scratch);
        scratch.shell("cp -r k copy");
    };
    let seen = interrupt(copied, "recover --key copy --last-used-slot 4", &[], "copy");
    assert_eq!(seen, sets(&[&[], &["k"]]));
}

#[test]
#[ignore = "needs strace"]
fn with_strace_recover_from_the_keystore_alone() {
    let bare = |scratch: &Scratch| {
        used_key(scratch);
        scratch.shell("mkdir bare; cp k/keystore.json k/public.json bare");
    };
    let seen = interrupt(bare, "recover --key bare --last-used-slot 2 --range all", &[], "bare");
    assert_eq!(seen, sets(&[&[], &["k"], &["bare"]]));
}

#[test]
#[ignore = "needs strace"]
fn with_strace_adoption() {
    let twins = |scratch: &Scratch| {
        scratch.shell("cp -r $REPO/fixtures/keys/v1/split/part k; cp -r k twin")
    };
    at_every_call(|call| {
        let (scratch, mut seen) = (Scratch::new(), Seen::default());
        twins(&scratch);
        let killed = inject(&scratch, call, "signal=KILL", "inspect k").is_some();
        assert_eq!(seen.try_all(&scratch, 8).len(), 1, "{call:?}");
        killed
    });
}

#[test]
#[ignore = "needs strace"]
fn with_strace_passwd_never_loses_the_seed() {
    at_every_call(|call| {
        let scratch = Scratch::new();
        scratch.ok(KEYGEN);
        let killed = inject(&scratch, call, "signal=KILL", "passwd --key k --remove-password");
        scratch.ok(&sign("k", 1, 1));
        killed.is_some()
    });
}
