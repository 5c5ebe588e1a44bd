//! The prover's choice between speed and proof size.

use serde::Serialize;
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

hq_suites::names_and_codes!(Profile, "profile");

/// The value for `profile`. Another crate cannot match on it exhaustively, and this way a new
/// profile still fails to compile wherever it needs a value.
pub const fn by_profile<T: Copy>(profile: Profile, fast: T, balanced: T, small: T) -> T {
    match profile {
        Profile::Fast => fast,
        Profile::Balanced => balanced,
        Profile::Small => small,
    }
}
