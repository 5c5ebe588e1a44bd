//! The names that select a hash (the suite) and a key structure (the kind).
//!
//! A new variant goes last, with the next code: [`crate::names`] relies on that, and files hold the codes.

use serde::Serialize;
use strum::{VariantArray, VariantNames};

/// The field and hash that keys, signatures and proofs are built on.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    strum::Display,
    strum::IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[serde(into = "&str")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Suite {
    /// Poseidon2 over KoalaBear.
    #[default]
    Poseidon2 = 0,
    /// Poseidon1 over KoalaBear, as the lean Ethereum chain signed until it left Poseidon.
    Lean = 1,
    /// Poseidon2 over Goldilocks, proved by Winterfell.
    Goldilocks = 2,
    /// leanXMSS over Keccak-256, as the lean Ethereum chain signs today. It has no BPQS keys.
    Keccak = 3,
}

crate::names_and_codes!(Suite, "suite");

/// What a public key is the root of.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    strum::Display,
    strum::IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[serde(into = "&str")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// A tree with a one-time key for each slot.
    #[default]
    Xmss = 0,
    /// A chain of one-time keys that a counter picks from.
    Bpqs = 1,
}

crate::names_and_codes!(Kind, "kind");
