//! What all three commands do for whoever installs them.

use std::io::Write;
use std::process::Stdio;

use hq_testkit::{Ran, Sandbox};

#[test]
fn completions_and_man_pages_name_the_options() {
    let sandbox = Sandbox::of("hq-verify");
    let script = sandbox.ok("completions bash").stdout;
    assert!(script.contains("--committee-id") && script.contains("hq-verify"), "{script}");

    sandbox.ok("man --out man1");
    let page = String::from_utf8(sandbox.read("man1/hq-verify-proof.1")).unwrap();
    assert!(page.contains(r"\-\-threshold"), "{page}");
    sandbox.run("man --out man1/hq-verify-proof.1/man1", 2);
}

#[cfg(unix)]
#[test]
fn an_illegal_instruction_is_explained() {
    let sandbox = Sandbox::of("hq-verify");
    let mut command = sandbox.command("inspect -");
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so the command is reading by the time this returns.
    let mut input = child.stdin.take().unwrap();
    input.write_all(&vec![0; 2 << 20]).unwrap();
    sandbox.shell(&format!("kill -ILL {}", child.id()));
    assert_eq!(Ran::after(child).says("built for another processor").status, Some(2));
}
