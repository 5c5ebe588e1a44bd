//! `cargo benchmark`, on the test build's commands and at small sizes.

mod curves;
mod leanvm;
#[cfg(target_os = "linux")]
mod signer;

use hq_testkit::{Ran, Sandbox, binary};

fn benchmark(sandbox: &Sandbox, options: &str, status: i32) -> Ran {
    let mut command = sandbox.command(&format!("hq-benches {options}"));
    command.arg("--bin-dir").arg(binary("hq-verify").with_file_name(""));
    Ran::of(command.env_remove("HQ_PEER_BIN"), status)
}
