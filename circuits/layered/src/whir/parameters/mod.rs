//! The rounds for each tuning and size. Changing one changes the circuit.

use std::ops::RangeInclusive;

use super::Round;

mod table;

/// The sizes that have parameters.
pub const VARIABLES: RangeInclusive<usize> = 15..=27;

/// The encoder needs eight of the widest vectors.
pub const MIN_LOG_STRIPE: usize = 7;

/// What the parameters were chosen for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tuning {
    Fast,
    Balanced,
    Small,
    /// A proof that is likely to be checked inside another.
    Merge,
}

impl Tuning {
    pub const ALL: [Self; 4] = [Self::Fast, Self::Balanced, Self::Small, Self::Merge];
}

pub fn rounds(tuning: Tuning, variables: usize) -> Vec<Round> {
    assert!(VARIABLES.contains(&variables), "no parameters for {variables} variables");
    let sizes = match tuning {
        Tuning::Fast => &table::FAST,
        Tuning::Balanced => &table::BALANCED,
        Tuning::Small => &table::SMALL,
        Tuning::Merge => &table::MERGE,
    };
    Round::from_rows(sizes[variables - VARIABLES.start()], variables)
}
