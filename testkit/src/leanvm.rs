//! The other implementation of leanXMSS: leanVM, as the Python package in `requirements.txt`.

use std::process::Command;

use serde_json::Value;

use crate::{Ran, in_repository};

/// What `leanvm.py` answers to `request`, for an ignored test whose name starts with
/// `with_leanvm_`. `HQ_LEANVM_PYTHON` names a Python that has the package, or else `python3` must.
#[track_caller]
pub fn leanvm(request: &Value) -> Value {
    let input = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&input, request.to_string()).unwrap();
    let mut python = Command::new(std::env::var_os("HQ_LEANVM_PYTHON").unwrap_or("python3".into()));
    python.arg(in_repository("testkit/leanvm.py")).stdin(input.reopen().unwrap());
    Ran::of(&mut python, 0).json()
}
