//! The memory that a STARK takes, by its cells.

use hq_statement::{Memory, Profile, TraceSize, by_profile};

use crate::{Plonky3, Shape};

/// Any 4,096 XMSS signatures of a vote fit, and 32,768 of them stay under 4 GiB with their input.
const DEFAULT_STARK_CELLS: u64 = (7 << 29) / bytes_per_cell(Profile::Balanced);
/// Fitted to the peaks of `cargo benchmark`.
const BASE_BYTES: u64 = 32 << 20;

impl Memory for Plonky3 {
    fn bytes(&self, size: TraceSize) -> u64 {
        BASE_BYTES + bytes_per_cell(size.profile) * size.units
    }

    fn default_limit(&self, profile: Profile) -> u64 {
        DEFAULT_STARK_CELLS * bytes_per_cell(profile)
    }
}

pub fn size(shape: Shape) -> TraceSize {
    TraceSize { profile: shape.profile(), units: shape.cells() as u64 }
}

/// `small` encodes at a lower rate.
const fn bytes_per_cell(profile: Profile) -> u64 {
    by_profile(profile, 21, 21, 31)
}
