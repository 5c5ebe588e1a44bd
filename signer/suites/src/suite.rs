//! The names that select a hash (the suite) and a key structure (the kind).
//!
//! A new variant goes last, with the next code: [`names`] relies on that, and files hold the codes.

use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize};
use strum::{VariantArray, VariantNames};

use crate::{ParseError, names};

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
}

impl Suite {
    /// Every value that this release knows.
    pub const ALL: &[Self] = <Self as VariantArray>::VARIANTS;

    /// The name in files and on command lines.
    pub const fn name(self) -> &'static str {
        <Self as VariantNames>::VARIANTS[self as usize]
    }

    /// The byte in binary formats and hashes.
    pub const fn code(self) -> u8 {
        self as u8
    }

    /// The inverse of [`Self::code`].
    pub fn from_code(code: u8) -> Option<Self> {
        Self::ALL.get(usize::from(code)).copied()
    }
}

impl FromStr for Suite {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        names::parse("suite", text)
    }
}

impl<'de> Deserialize<'de> for Suite {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        names::deserialize(from)
    }
}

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

impl Kind {
    /// Every value that this release knows.
    pub const ALL: &[Self] = <Self as VariantArray>::VARIANTS;

    /// The name in files and on command lines.
    pub const fn name(self) -> &'static str {
        <Self as VariantNames>::VARIANTS[self as usize]
    }

    /// The byte in binary formats and hashes.
    pub const fn code(self) -> u8 {
        self as u8
    }

    /// The inverse of [`Self::code`].
    pub fn from_code(code: u8) -> Option<Self> {
        Self::ALL.get(usize::from(code)).copied()
    }
}

impl FromStr for Kind {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        names::parse("kind", text)
    }
}

impl<'de> Deserialize<'de> for Kind {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        names::deserialize(from)
    }
}
