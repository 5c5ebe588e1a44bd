//! What all three commands owe a terminal, and a processor that they were not built for.

use serde_json::json;

use crate::sandbox::{Ran, Sandbox, edited, jsonl, message, signed};

const COMMANDS: [&str; 3] = ["hq-signer", "hq-aggregator", "hq-verify"];
/// Sets the title, clears the screen, returns the carriage, and reverses what follows.
const HOSTILE: &str = "a\u{1b}]0;x\u{7}\u{9b}2J\r\u{7f}\u{202e}\u{2067}b";

#[track_caller]
fn is_tame(Ran { stdout, stderr, .. }: &Ran) {
    for text in [stdout, stderr] {
        let drives = |one: char| !one.is_ascii_graphic() && HOSTILE.contains(one);
        assert!(!text.contains(drives) && text.len() < 4000, "{text:.4000?}");
    }
}

#[test]
fn a_usage_error_quotes_an_argument_as_short_text() {
    let sandbox = Sandbox::new();
    let lines = COMMANDS.into_iter().flat_map(|command| {
        [command.to_owned(), format!("{command} completions"), format!("{command} man --out x")]
    });
    let values =
        ["hq-signer keygen --suite", "hq-aggregator prove --profile", "hq-verify proof --slot"];
    for line in lines.chain(values.map(String::from)) {
        for typed in [HOSTILE, &format!("--{HOSTILE}"), "x\nforged: line", &"x ".repeat(50_000)] {
            let ran = Ran::of(sandbox.command(&line).arg(typed).env("CLICOLOR_FORCE", "1"), 2);
            is_tame(ran.says("error: "));
            assert!(!ran.stderr.contains("\nforged"), "{}", ran.stderr);
        }
    }
    sandbox.run("hq-verify prof", 2).says("similar").says("Usage: hq-verify");
}

#[test]
fn a_name_stays_short_text_and_json_keeps_its_value() {
    let (committee, lines) = signed(1, 0, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    sandbox.proof_of("proof.bin", &lines);
    sandbox.write("votes.jsonl", jsonl(&lines) + &jsonl(&signed(1, 0, message(2)).1));
    for name in ["x".repeat(1 << 20), HOSTILE.to_owned()] {
        let named = edited(&committee, |members| members[0].name = Some(name));
        sandbox.write("committee.json", named.to_json());
        is_tame(&sandbox.run("hq-verify committee committee.json", 0));
        is_tame(&sandbox.verify("--threshold 1 --any-message", 0));
        is_tame(&sandbox.prove("--strict votes.jsonl", 1));
    }
    let member =
        json!({"public_key": committee.members()[0].public_key, "name": HOSTILE, HOSTILE: 1});
    sandbox.write("public.json", member.to_string());
    for line in
        ["hq-verify committee --json committee.json", "hq-signer committee --out - public.json"]
    {
        let ran = sandbox.run(line, 0);
        is_tame(&ran);
        assert_eq!(ran.json()["members"][0]["name"], HOSTILE);
    }
    is_tame(&Ran::of(sandbox.command("hq-verify inspect").arg(HOSTILE), 2));
}

#[cfg(all(target_os = "linux", target_arch = "x86_64", target_feature = "avx"))]
#[test]
#[ignore = "needs qemu-x86_64"]
fn with_qemu_a_processor_without_avx_gets_the_message() {
    let sandbox = Sandbox::new();
    for command in COMMANDS {
        let mut qemu = sandbox.program("qemu-x86_64");
        qemu.args(["-cpu", "Nehalem", "-strace"]).arg(hq_testkit::binary(command));
        let ran = Ran::of(qemu.arg("--version"), 2);
        ran.says("built for another processor");
        // A release build recompiles Rust's own start-up code with AVX, and this one does not. That
        // code ignores SIGPIPE, so the handler has to come before.
        let (before_rust, _) = ran.stderr.split_once("(SIGPIPE").unwrap_or((&ran.stderr, ""));
        assert!(before_rust.contains("rt_sigaction(SIGILL"), "{}", ran.stderr);
    }
}
