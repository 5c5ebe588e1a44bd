//! The list of shapes that a proof may name, and the table heights of each.

use std::fmt;

use hq_air::plonky3::Table;

use super::{MAX_SIGNATURES, Profile, StarkError};

/// A table fills at least the widest vector.
const MIN_HEIGHT: usize = 16;

/// How much room a shape has beside its one-time signatures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mix {
    /// XMSS members who are much of their committee, and sign at a few slots.
    Vote = 0,
    /// BPQS members, a few signers in a large committee, or many slots.
    General = 1,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    profile: Profile,
    mix: Mix,
    /// One-time signatures.
    capacity: u16,
}

/// Rows `start..start + height` of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instance {
    pub table: Table,
    pub start: usize,
    pub log_height: usize,
}

impl Shape {
    pub const BYTES: usize = 4;

    /// Every shape that the verifier accepts.
    pub fn all() -> impl Iterator<Item = Self> {
        let ladder = |mix, quarters: &'static [u16]| {
            let steps = (2..=10).flat_map(move |log| quarters.iter().map(move |q| q << log));
            let capacities = [4, 8].into_iter().chain(steps);
            capacities
                .filter(|&step| usize::from(step) <= MAX_SIGNATURES)
                .map(move |step| (mix, step))
        };
        Profile::ALL.iter().flat_map(move |&profile| {
            let steps = ladder(Mix::Vote, &[4, 5, 6]).chain(ladder(Mix::General, &[4, 6]));
            steps.map(move |(mix, capacity)| Self { profile, mix, capacity })
        })
    }

    /// The shape with the fewest cells that has `needed(table)` rows of each table.
    pub fn smallest(profile: Profile, needed: impl Fn(Table) -> usize) -> Option<Self> {
        let fits =
            |shape: &Self| Table::ALL.iter().all(|&table| needed(table) <= shape.rows(table));
        Self::all().filter(|shape| shape.profile == profile).filter(fits).min_by_key(Self::cells)
    }

    /// The shape that a STARK's bytes start with.
    pub fn read(stark: &[u8]) -> Result<Self, StarkError> {
        Self::all()
            .find(|shape| stark.starts_with(&shape.to_bytes()))
            .ok_or(StarkError::UnknownShape)
    }

    pub fn to_bytes(self) -> [u8; Self::BYTES] {
        let [low, high] = self.capacity.to_le_bytes();
        [self.profile.code(), self.mix as u8, low, high]
    }

    pub const fn profile(&self) -> Profile {
        self.profile
    }

    pub const fn mix(&self) -> Mix {
        self.mix
    }

    pub const fn capacity(&self) -> usize {
        self.capacity as usize
    }

    /// The two permutation tables hold nearly all the cells, and are cut to fit. Each cut adds a
    /// table's width to the proof, so the others are rounded up instead.
    pub fn rows(&self, table: Table) -> usize {
        let (exact, rounded) = (self.capacity(), self.capacity().next_power_of_two());
        let rows = match (table, self.mix) {
            (Table::Bpqs, Mix::Vote) => return 0,
            (Table::Chain, _) => 128 * exact,
            (Table::Hash, Mix::Vote) => 64 * exact,
            (Table::Hash, Mix::General) if exact == rounded => 80 * exact,
            (Table::Hash, Mix::General) => 64 * rounded,
            (Table::Wots, _) => rounded,
            (Table::Path, _) => 8 * rounded,
            (Table::Roster | Table::Statement, Mix::Vote) => 2 * rounded,
            (Table::Roster | Table::Statement | Table::Bpqs, Mix::General) => 16 * rounded,
        };
        rows.max(MIN_HEIGHT)
    }

    /// Each table as one instance for each bit of its row count.
    pub fn instances(&self) -> Vec<Instance> {
        let cut = |table| {
            let rows = self.rows(table);
            let heights =
                (0..usize::BITS as usize - 1).rev().filter(move |log| rows >> log & 1 == 1);
            heights.map(move |log| Instance {
                table,
                start: rows >> log >> 1 << log << 1,
                log_height: log,
            })
        };
        Table::ALL.into_iter().flat_map(cut).collect()
    }

    pub fn cells(&self) -> usize {
        Table::ALL.iter().map(|&table| self.rows(table) * table.width()).sum()
    }

    /// The variables of the one polynomial that all columns are stacked into.
    pub fn variables(&self) -> usize {
        self.cells().next_power_of_two().ilog2() as usize
    }

    pub fn messages(&self) -> usize {
        Table::ALL.iter().map(|&table| self.rows(table) * table.messages()).sum()
    }

    pub fn bus_variables(&self) -> usize {
        self.messages().next_power_of_two().ilog2() as usize
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mix = if self.mix == Mix::Vote { "vote" } else { "general" };
        write!(f, "{}/{mix}/{}", self.profile, self.capacity)
    }
}
