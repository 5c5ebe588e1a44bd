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
