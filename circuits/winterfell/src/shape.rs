//! The short list of shapes: a profile and a trace height, from which every option follows.

use std::fmt;

use hq_statement::{Profile, StarkError, Statement, by_profile};
use hq_winterfell_air::Public;
use winter_air::{BatchingMethod, FieldExtension, ProofOptions};

/// The most signers in a proof, which the bus's soundness counts on.
pub const MAX_SIGNATURES: usize = 4096;
pub const CIRCUIT_VERSION: u16 = 1;
/// The transcript names the file's format at the time of this circuit, whatever is written later.
const FORMAT_VERSION: u16 = 1;
const LEAST_LOG_ROWS: u8 = 8;
/// Past this many points, FRI's commit phase has no 120 proven bits in the cubic extension.
const MOST_POINTS: usize = 1 << 22;
const FOLDING: usize = 8;
const REMAINDER_DEGREE: usize = 255;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    profile: Profile,
    log_rows: u8,
}

impl Shape {
    pub const BYTES: usize = 2;

    /// Every shape of `profile`, smallest first.
    pub fn all(profile: Profile) -> impl Iterator<Item = Self> {
        let ladder = (LEAST_LOG_ROWS..).map(move |log_rows| Self { profile, log_rows });
        ladder.take_while(|shape| shape.points() <= MOST_POINTS)
    }

    /// The smallest shape of `profile` with at least `rows`.
    pub fn smallest(profile: Profile, rows: usize) -> Option<Self> {
        Self::all(profile).find(|shape| shape.rows() >= rows)
    }

    /// The shape that a STARK names in its first bytes.
    pub fn read(stark: &[u8]) -> Result<Self, StarkError> {
        let mut known = Profile::ALL.iter().flat_map(|&profile| Self::all(profile));
        known.find(|shape| stark.starts_with(&shape.to_bytes())).ok_or(StarkError::UnknownShape)
    }

    pub const fn to_bytes(self) -> [u8; Self::BYTES] {
        [self.profile.code(), self.log_rows]
    }

    pub const fn profile(self) -> Profile {
        self.profile
    }

    pub const fn rows(self) -> usize {
        1 << self.log_rows
    }

    /// The size of the domain that the trace is extended to.
    pub const fn points(self) -> usize {
        self.rows() * self.options().blowup_factor()
    }

    /// Constraints of degree 8 allow no blowup below 8, so `fast` can only grind less.
    pub const fn options(self) -> ProofOptions {
        let (fast, balanced, small) = ((8, 81, 8), (8, 76, 16), (16, 54, 20));
        let (blowup, queries, grinding) = by_profile(self.profile, fast, balanced, small);
        let (field, batching) = (FieldExtension::Cubic, BatchingMethod::Linear);
        ProofOptions::new(
            queries,
            blowup,
            grinding,
            field,
            FOLDING,
            REMAINDER_DEGREE,
            batching,
            batching,
        )
    }

    /// What enters the transcript before any challenge.
    pub fn public(self, statement: &Statement) -> Result<Public, StarkError> {
        let label: [&[u8]; 5] = [
            b"hashquorum winterfell",
            &FORMAT_VERSION.to_le_bytes(),
            &CIRCUIT_VERSION.to_le_bytes(),
            &[statement.suite.code()],
            &self.to_bytes(),
        ];
        Ok(Public::new(&label.concat(), statement)?)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {} rows", self.profile, self.rows())
    }
}
