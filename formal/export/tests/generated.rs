//! The committed files are those that today's definitions give.

use std::fs;
use std::path::Path;

#[test]
fn the_generated_files_are_current() {
    let fresh = tempfile::tempdir().unwrap();
    assert_cmd::cargo_bin_cmd!("hq-export").arg("definitions").arg(fresh.path()).assert().success();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for (folder, count) in [("docs/circuit-2", 3), ("formal/Formal/Generated", 9)] {
        let files = Vec::from_iter(fs::read_dir(fresh.path().join(folder)).unwrap());
        assert_eq!(files.len(), count);
        for file in files {
            let file = Path::new(folder).join(file.unwrap().file_name());
            let [committed, current] =
                [&root, fresh.path()].map(|root| fs::read_to_string(root.join(&file)).unwrap());
            assert!(
                committed.lines().eq(current.lines()),
                "{file:?} is stale: run `cargo run -p hq-export definitions`"
            );
        }
    }
}
