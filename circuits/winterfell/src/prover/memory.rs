//! The memory that a STARK takes, by the points of its extended trace.

use hq_statement::{Memory, Profile, TraceSize};

use crate::{Shape, Winterfell};

/// These are fitted to the peaks in `docs/performance.md`.
const BASE_BYTES: u64 = 32 << 20;
const BYTES_PER_POINT: u64 = 2650;
/// The allocator keeps some freed pages: an eighth of the rest, up to this.
const MOST_SLACK_BYTES: u64 = 32 << 20;

impl Memory for Winterfell {
    fn bytes(&self, size: TraceSize) -> u64 {
        let in_use = BASE_BYTES + BYTES_PER_POINT * size.units;
        in_use + (in_use / 8).min(MOST_SLACK_BYTES)
    }

    /// Without recursion there is no smaller way to prove, so the largest shape is allowed.
    fn default_limit(&self, profile: Profile) -> u64 {
        Shape::all(profile).last().map_or(BASE_BYTES, |largest| self.bytes(size(largest)))
    }
}

pub fn size(shape: Shape) -> TraceSize {
    TraceSize { profile: shape.profile(), units: shape.points() as u64 }
}
