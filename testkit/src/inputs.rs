//! Where the tests' input files are.

use std::fs;
use std::path::{Path, PathBuf};

/// A path from the repository's root.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// A path in `fixtures`.
pub fn fixture(path: &str) -> PathBuf {
    in_repository("fixtures").join(path)
}

/// A file of `../shared/vectors`, for an ignored test whose name starts with `with_vectors_`.
#[track_caller]
pub fn outside_vector(name: &str) -> Vec<u8> {
    let path = in_repository("../shared/vectors").join(name);
    fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}
