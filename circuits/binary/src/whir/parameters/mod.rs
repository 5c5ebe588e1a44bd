//! The rounds for each tuning and size. Changing one changes the circuit.

use std::ops::RangeInclusive;

use super::Round;

mod table;

/// The sizes that have parameters. Fewer cells take those of the first.
pub const VARIABLES: RangeInclusive<usize> = 13..=24;

/// A stripe fills the widest vector.
pub const MIN_LOG_STRIPE: usize = 3;

/// What the parameters were chosen for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tuning {
    Fast,
    Balanced,
    Small,
}

impl Tuning {
    pub const ALL: [Self; 3] = [Self::Fast, Self::Balanced, Self::Small];
}

pub fn rounds(tuning: Tuning, cells: usize) -> Vec<Round> {
    assert!(cells <= 1 << VARIABLES.end(), "no parameters for {cells} cells");
    let variables = (cells.next_power_of_two().ilog2() as usize).max(*VARIABLES.start());
    let lines = [&table::FAST, &table::BALANCED, &table::SMALL][tuning as usize];
    Round::from_rows(lines[variables - VARIABLES.start()], variables)
}
