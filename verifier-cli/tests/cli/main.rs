//! `hq-verify` on stored files. Fresh proofs are checked by the aggregator's tests.

mod installed;
mod released;
mod samples;
mod signature;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// Runs the command in the repository's root, and checks its exit status.
#[track_caller]
fn verify<'a>(args: impl IntoIterator<Item = &'a str>, status: i32) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hq-verify"));
    let output = command.args(args).current_dir(repository()).output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{command:?}: {output:?}");
    output
}
