//! The names that select a hash (the suite) and a key structure (the kind).

/// An enum whose values have a name and a code. For the workspace's crates.
#[doc(hidden)]
#[macro_export]
macro_rules! named_enum {
    ($(#[$meta:meta])* $name:ident, $what:literal {
        $($(#[$variant_meta:meta])* $variant:ident = $code:literal, $text:literal;)+
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_meta])* $variant,)+
        }

        impl $name {
            /// Every value that this release knows.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name in files and on command lines.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)+ }
            }

            /// The byte in binary formats and hashes.
            pub const fn code(self) -> u8 {
                match self { $(Self::$variant => $code,)+ }
            }

            /// The inverse of [`Self::code`].
            pub fn from_code(code: u8) -> Option<Self> {
                Self::ALL.iter().copied().find(|value| value.code() == code)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::ParseError;

            fn from_str(text: &str) -> Result<Self, $crate::ParseError> {
                let mut all = Self::ALL.iter().copied();
                all.find(|value| value.name().eq_ignore_ascii_case(text.trim())).ok_or_else(|| {
                    let known = [$($text),+].join(", ");
                    let found = $crate::text::abridge(text, $crate::text::MAX_QUOTED_CHARS).into();
                    $crate::ParseError::UnknownName { what: $what, found, known }
                })
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

named_enum! {
    /// The field and hash that keys, signatures and proofs are built on.
    Suite, "suite" {
        /// Poseidon2 over KoalaBear.
        #[default]
        Poseidon2 = 0, "poseidon2";
        /// Poseidon1 over KoalaBear, as the lean Ethereum chain signed until it left Poseidon.
        Lean = 1, "lean";
        /// Poseidon2 over Goldilocks, proved by Winterfell.
        Goldilocks = 2, "goldilocks";
    }
}

/// Evaluates `$body` with `$field` as the module of the suite's field. For the workspace's crates.
#[doc(hidden)]
#[macro_export]
macro_rules! in_field {
    ($suite:expr, $field:ident => $body:expr) => {
        if $suite == $crate::Suite::Goldilocks {
            use $crate::goldilocks as $field;
            $body
        } else {
            use $crate::koala as $field;
            $body
        }
    };
}

named_enum! {
    /// What a public key is the root of.
    Kind, "kind" {
        /// A tree with a one-time key for each slot.
        #[default]
        Xmss = 0, "xmss";
        /// A chain of one-time keys that a counter picks from.
        Bpqs = 1, "bpqs";
    }
}
