//! The committed files are those that today's definitions give.

use std::fs;
use std::path::Path;

#[test]
fn the_generated_files_are_current() {
    let fresh = tempfile::tempdir().unwrap();
    assert_cmd::cargo_bin_cmd!("hq-export").arg("definitions").arg(fresh.path()).assert().success();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for file in [
        "docs/circuit-2/parameters.json",
        "docs/circuit-2/permutations.json",
        "docs/circuit-2/tables.json",
        "formal/Formal/Tables.lean",
    ] {
        let [committed, current] =
            [&root, fresh.path()].map(|folder| fs::read_to_string(folder.join(file)).unwrap());
        assert!(
            committed.lines().eq(current.lines()),
            "{file} is stale: run `cargo run -p hq-export definitions`"
        );
    }
}
