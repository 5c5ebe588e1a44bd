//! The tests of `hq-scheme`, in one binary. Those that need a signer are in `hq-keys`.

mod names;
mod steps;
mod vectors;

use serde_json::Value;

fn outside(name: &str) -> Value {
    serde_json::from_slice(&hq_testkit::outside_vector(name)).unwrap()
}
