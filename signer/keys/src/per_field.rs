//! The one place where a suite picks the field of its keys.

/// A value that has a type of its own in each field.
pub enum PerField<K, G> {
    Koala(K),
    Goldilocks(G),
}

/// Makes a [`PerField`] from `$body`, with `$keys` as the module of the suite's keys.
macro_rules! per_field {
    ($suite:expr, $keys:ident => $body:expr) => {
        if $suite == hq_scheme::Suite::Goldilocks {
            use $crate::goldilocks as $keys;
            $crate::per_field::PerField::Goldilocks($body)
        } else {
            use $crate::koala as $keys;
            $crate::per_field::PerField::Koala($body)
        }
    };
}

/// Evaluates `$body` on what a [`PerField`] holds.
macro_rules! each {
    ($value:expr, $inner:pat => $body:expr) => {
        match $value {
            $crate::per_field::PerField::Koala($inner) => $body,
            $crate::per_field::PerField::Goldilocks($inner) => $body,
        }
    };
}

pub(crate) use {each, per_field};
