//! The tests of `hq-scheme`, in one binary. Those that need a signer are in `hq-keys`.

mod steps;
mod vectors;

use std::path::Path;

use serde_json::Value;

/// A JSON file, named from the repository's root.
fn read(name: &str) -> Option<Value> {
    let bytes = std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(name));
    Some(serde_json::from_slice(&bytes.ok()?).unwrap())
}

/// A file of the outside vectors, where that folder is beside the repository.
fn outside(name: &str) -> Option<Value> {
    let file = read(&format!("../shared/vectors/{name}"));
    if file.is_none() {
        eprintln!("skipped: no outside vectors at {name}");
    }
    file
}
