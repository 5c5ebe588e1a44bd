//! The prover's choice between speed and proof size.

use std::str::FromStr;

use hq_suites::{ParseError, names};
use serde::{Deserialize, Deserializer, Serialize};
use strum::{VariantArray, VariantNames};

/// How a proof trades proving time against size. Every profile meets the same security floor.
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
pub enum Profile {
    /// The least proving time.
    Fast = 0,
    /// A small proof at a high speed.
    #[default]
    Balanced = 1,
    /// The smallest proof.
    Small = 2,
}

impl Profile {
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

impl FromStr for Profile {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        names::parse("profile", text)
    }
}

impl<'de> Deserialize<'de> for Profile {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        names::deserialize(from)
    }
}

/// The value for `profile`. Another crate cannot match on it exhaustively, and this way a new
/// profile still fails to compile wherever it needs a value.
pub const fn by_profile<T: Copy>(profile: Profile, fast: T, balanced: T, small: T) -> T {
    match profile {
        Profile::Fast => fast,
        Profile::Balanced => balanced,
        Profile::Small => small,
    }
}
