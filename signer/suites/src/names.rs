//! Reading an enum by its name, which `strum` gives it.
//!
//! `strum`'s own parser and `serde`'s derived one would not trim the text, or would quote it at any
//! length. Such an enum counts its codes up from 0, so a code is also an index into its variants.

use std::fmt::Display;
use std::str::FromStr;

use serde::{Deserialize, Deserializer};
use strum::{VariantArray, VariantNames};

use crate::ParseError;
use crate::text::{MAX_QUOTED_CHARS, abridge};

/// The variant that `text` names, in any case. An error calls it a `what`, and lists the names.
pub fn parse<T: VariantArray + VariantNames + Copy>(
    what: &'static str,
    text: &str,
) -> Result<T, ParseError> {
    let names = <T as VariantNames>::VARIANTS;
    let at = names.iter().position(|name| name.eq_ignore_ascii_case(text.trim()));
    at.map(|at| <T as VariantArray>::VARIANTS[at]).ok_or_else(|| {
        let found = abridge(text, MAX_QUOTED_CHARS).into();
        ParseError::UnknownName { what, found, known: names.join(", ") }
    })
}

/// Parses a string.
pub fn deserialize<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
    from: D,
) -> Result<T, D::Error> {
    String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
}

/// Gives an enum that derives `strum`'s lists the constant methods that our API promises, which a
/// trait cannot, and parses it with [`parse`].
#[macro_export]
macro_rules! names_and_codes {
    ($enum:ty, $what:literal) => {
        impl $enum {
            /// Every value that this release knows.
            pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

            /// The name in files and on command lines.
            pub const fn name(self) -> &'static str {
                <Self as strum::VariantNames>::VARIANTS[self as usize]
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

        impl std::str::FromStr for $enum {
            type Err = $crate::ParseError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                $crate::names::parse($what, text)
            }
        }

        impl<'de> serde::Deserialize<'de> for $enum {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                $crate::names::deserialize(from)
            }
        }
    };
}
