//! What an output option may replace, and a result that cannot be written.

use std::fs;

use hq_testkit::{Ran, fixture};

use crate::harness::{Scratch, sign};

/// Every file below `folder`, by its path from the scratch folder.
fn files(scratch: &Scratch, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(scratch.path(folder)).unwrap().map(Result::unwrap);
    let below = |entry: fs::DirEntry| {
        let name = format!("{folder}/{}", entry.file_name().to_str().unwrap());
        if entry.path().is_dir() { files(scratch, &name) } else { vec![name] }
    };
    entries.flat_map(below).collect()
}

/// Holds the BPQS key `k`, and the parties `0` to `2` without a key.
fn with_key_and_parties() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok("keygen --out k --no-password --kind bpqs");
    for party in 0..3 {
        let address = format!("127.0.0.1:{}", party + 1);
        scratch.ok(&format!("threshold init --out {party} --address {address} --no-password"));
    }
    scratch
}

/// Each command that writes the one file `out`.
fn writers(out: &str) -> [String; 3] {
    [
        format!("committee --out {out} k"),
        format!("threshold cluster --out {out} --protocol mpc 0 1 2"),
        format!("{} --save-checkpoint {out}", sign("k", 1, 1)),
    ]
}

#[track_caller]
fn nothing_writes(scratch: &Scratch, out: &str, cause: &str) {
    let before = fs::read(scratch.path(out)).ok();
    for writer in writers(out) {
        scratch.fails(&format!("{writer} --force"), 2, cause);
    }
    assert_eq!(fs::read(scratch.path(out)).ok(), before, "{out}");
}

#[test]
fn an_output_replaces_its_own_kind_and_another_only_with_force() {
    let scratch = with_key_and_parties();
    scratch.write("out", "a file that cannot be made again\n");
    for writer in writers("out") {
        let other = scratch.read("out");
        scratch.fails(&writer, 2, "--force");
        assert_eq!(scratch.read("out"), other);
        assert_eq!(scratch.json("inspect k")["used"], 0, "a refusal comes before signing");
        scratch.ok(&format!("{writer} --force"));
        assert_ne!(scratch.read("out"), other);
        scratch.ok(&writer);
    }
    scratch.write("empty", "");
    scratch.ok("committee --out empty k");

    let key = scratch.json("inspect k")["public_key"].to_string();
    scratch.write("config.yaml", format!("GENESIS_VALIDATORS:\n  - {key}\n"));
    scratch.fails("committee --out config.yaml k", 2, "is not a committee");
}

#[test]
fn no_file_of_a_key_or_a_party_is_replaced_or_made() {
    let scratch = with_key_and_parties();
    scratch.ok("keygen --out x --no-password --slots 4");
    scratch.ok(&sign("x", 1, 1));
    scratch.ok("export --key x --out parcel --range 2-3");
    scratch.ok("threshold init --out p --address 127.0.0.1:9 --no-password");
    fs::create_dir(scratch.path("p/key")).unwrap();
    fs::copy(fixture("threshold/v1/mpc/0/key/cluster.json"), scratch.path("p/key/cluster.json"))
        .unwrap();
    for file in ["x", "parcel", "p"].iter().flat_map(|folder| files(&scratch, folder)) {
        nothing_writes(&scratch, &file, "belongs to a key");
        fs::rename(scratch.path(&file), scratch.path("aside")).unwrap();
        nothing_writes(&scratch, &file, "belongs to a key");
        fs::rename(scratch.path("aside"), scratch.path(&file)).unwrap();
    }
    nothing_writes(&scratch, "x/journal.sqlite-journal", "belongs to a key");
    nothing_writes(&scratch, "x/cache/../keystore.json", "belongs to a key");
    scratch.fails("sample --members 1 --force --out x/cache/trial", 2, "belongs to a key");
    assert!(!scratch.path("x/cache/trial").exists());

    scratch.write("backup.json", scratch.read("x/keystore.json"));
    nothing_writes(&scratch, "backup.json", "belongs to a key");
    scratch.write("x/of-a-later-release", "state");
    nothing_writes(&scratch, "x/of-a-later-release", "may belong to a key");
    // A user's own files may lie beside a key's.
    for _ in 0..2 {
        scratch.ok("committee --out x/committee.json k");
    }
}

#[test]
fn nor_is_one_of_a_helper_a_service_or_the_state_folder() {
    let scratch = with_key_and_parties();
    for folder in ["store", "data", "state/hashquorum"] {
        fs::create_dir_all(scratch.path(folder)).unwrap();
    }
    for file in ["store/shares.bin", "data/aggregator.sqlite", "data/lock", "db", "db-wal"] {
        scratch.write(file, "");
    }
    nothing_writes(&scratch, "store/shares.bin", "helper");
    for name in ["aggregator.sqlite", "aggregator.sqlite-wal", "lock", "admin.token"] {
        nothing_writes(&scratch, &format!("data/{name}"), "belongs to a service");
    }
    nothing_writes(&scratch, "db", "a database that is in use");
    fs::remove_file(scratch.path("data/lock")).unwrap();
    nothing_writes(&scratch, "data/aggregator.sqlite", "may belong to a service");
    scratch.ok("committee --out data/committee.json k");

    let mut command = scratch.command("committee --force --out state/hashquorum/mark k");
    Ran::of(command.env("XDG_STATE_HOME", scratch.path("state")), 2);
    assert!(!scratch.path("state/hashquorum/mark").exists());
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_but_is_no_way_round() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = with_key_and_parties();
    let link = |name, target| std::os::unix::fs::symlink(target, scratch.path(name)).unwrap();
    link("to-file", "k/public.json");
    link("to-folder", "k/cache");
    link("to-nothing-yet", "k/journal.sqlite-wal");
    link("to-link", "to-nothing-yet");
    fs::rename(scratch.path("0/identity.json"), scratch.path("mounted")).unwrap();
    link("0/identity.json", "../mounted");
    for out in
        ["to-file", "to-folder/new", "to-folder/../public.json", "to-link", "0/identity.json"]
    {
        nothing_writes(&scratch, out, "belongs to a key");
    }
    link("loop", "loop");
    nothing_writes(&scratch, "loop", "symbolic links");

    link("current", "2026.json");
    scratch.ok("committee --out current k");
    fs::set_permissions(scratch.path("2026.json"), PermissionsExt::from_mode(0o600)).unwrap();
    scratch.ok("committee --out current k");
    assert!(scratch.path("current").is_symlink());
    assert_eq!(scratch.path("2026.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let piped = scratch.ok("committee --out /dev/stdout k").stdout;
    assert!(piped.as_bytes().starts_with(&scratch.read("2026.json")));
}

#[test]
fn sample_and_demo_replace_only_what_was_sampled() {
    let scratch = Scratch::new();
    scratch.ok("sample --out d --members 3 --seed 1000 --kind mixed");
    scratch.ok("sample --out d --members 2");
    scratch.ok("keygen --out k --no-password --slots 4");
    let real_line = scratch.ok(&sign("k", 1, 1)).stdout.into_bytes();
    let real_committee = scratch.ok("committee --out - k").stdout.into_bytes();
    let edited = String::from_utf8(scratch.read("d/committee.json")).unwrap().replace(":1", ":5");
    for (name, real) in [
        ("d/committee.json", real_committee),
        ("d/committee.json", edited.into_bytes()),
        ("d/signatures.jsonl", [scratch.read("d/signatures.jsonl"), real_line].concat()),
    ] {
        scratch.write(name, real);
        let both = || ["d/committee.json", "d/signatures.jsonl"].map(|name| scratch.read(name));
        let before = both();
        for command in ["sample --members 1", "threshold demo --protocol mpc"] {
            scratch.fails(&format!("{command} --out d"), 2, "is not an earlier sample");
        }
        assert_eq!(both(), before);
        scratch.ok("sample --out d --members 2 --force");
    }
}

#[test]
fn a_sample_of_the_first_release_is_known_by_its_keys() {
    for folder in ["v1", "v1/goldilocks"] {
        let scratch = Scratch::new();
        for name in ["committee.json", "signatures.jsonl"] {
            scratch.write(name, fs::read(fixture(folder).join(name)).unwrap());
        }
        scratch.ok("sample --out . --members 1 --seed 99");
    }
}

#[test]
fn a_record_of_version_1_vouches_for_a_demo() {
    let scratch = Scratch::new();
    let copy = |name| scratch.write(name, fs::read(fixture("trial/v1").join(name)).unwrap());
    ["committee.json", "signatures.jsonl"].into_iter().for_each(copy);
    scratch.fails("sample --out . --members 1", 2, "is not an earlier sample");
    copy(".sampled");
    scratch.ok("sample --out . --members 1");
}

#[test]
fn man_replaces_only_man_pages() {
    let scratch = Scratch::new();
    scratch.ok("man --out man");
    scratch.ok("man --out man");
    scratch.write("man/hq-signer-threshold-sign.1", "my notes");
    scratch.fails("man --out man", 2, "is not a man page");
    assert_eq!(scratch.read("man/hq-signer-threshold-sign.1"), b"my notes");
    scratch.ok("man --out man --force");
}

#[test]
fn a_result_that_nobody_reads_is_a_failure() {
    let scratch = Scratch::new();
    scratch.ok("keygen --out k --no-password --kind bpqs");
    let unread = |arguments: &str| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        // Another test's child holds the reader from its fork to its exec.
        while std::io::Write::write(&mut &writer, b"\n").is_ok() {}
        scratch.command(arguments).stdout(writer).output().unwrap().status.code()
    };
    assert_eq!(unread(&format!("{} --save-checkpoint c", sign("k", 1, 1))), Some(2));
    assert!(!scratch.path("c").exists());
    assert_eq!(unread("committee --out - k"), Some(2));
    assert_eq!(unread("inspect k --json"), Some(2));
    assert_eq!(unread("completions bash"), Some(0));
}
