//! The fixed list of shapes. A proof names one, and every parameter follows from it.

use std::fmt;

use hq_binary_air::layout::Layout;
use hq_statement::{Profile, StarkError};
use hq_suites::roster;

/// The most signatures in one STARK.
pub const MAX_SIGNATURES: usize = 4096;
/// The depth of the largest committee's leaves.
const MAX_DEPTH: usize = roster::depth(hq_committee::MAX_MEMBERS);
/// A capacity has zeros after so many leading bits. Each bit that is set costs the verifier an
/// instance, and each bit more halves the most padding, which is less than 1 row in 16.
const CAPACITY_BITS: u32 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub profile: Profile,
    /// The rows of the signature table.
    capacity: usize,
    /// The rows of the roster table.
    nodes: usize,
}

impl Shape {
    pub const BYTES: usize = 4;

    /// The least shape with these rows in each table. A proof must have exactly this one.
    pub fn holding(profile: Profile, [signatures, nodes]: [usize; 2]) -> Option<Self> {
        if !(1..=MAX_SIGNATURES).contains(&signatures) {
            return None;
        }
        let step = 1 << (signatures.ilog2() + 1).saturating_sub(CAPACITY_BITS);
        let (capacity, nodes) = (signatures.next_multiple_of(step), nodes.next_power_of_two());
        (nodes <= (MAX_DEPTH * capacity).next_power_of_two()).then_some(Self {
            profile,
            capacity,
            nodes,
        })
    }

    pub fn all() -> impl Iterator<Item = Self> {
        let sizes =
            (1..=MAX_SIGNATURES).flat_map(|size| (0..MAX_DEPTH).map(move |log| [size, 1 << log]));
        sizes.flat_map(|heights| Profile::ALL.iter().filter_map(move |&one| Self::of(one, heights)))
    }

    /// The shape that `stark` starts with.
    pub fn read(stark: &[u8]) -> Result<Self, StarkError> {
        let named = |&[profile, log_nodes, low, high]: &[u8; Self::BYTES]| {
            let profile = Profile::ALL.iter().find(|&&one| one as u8 == profile)?;
            let capacity = u16::from_le_bytes([low, high]).into();
            Self::of(*profile, [capacity, 1usize.checked_shl(log_nodes.into())?])
        };
        stark.first_chunk().and_then(named).ok_or(StarkError::UnknownShape)
    }

    pub const fn to_bytes(self) -> [u8; Self::BYTES] {
        let [low, high] = (self.capacity as u16).to_le_bytes();
        [self.profile as u8, self.nodes.ilog2() as u8, low, high]
    }

    pub const fn heights(self) -> [usize; 2] {
        [self.capacity, self.nodes]
    }

    pub fn layout(self) -> Layout {
        Layout::new(self.heights())
    }

    fn of(profile: Profile, heights: [usize; 2]) -> Option<Self> {
        Self::holding(profile, heights).filter(|shape| shape.heights() == heights)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.profile, self.capacity, self.nodes)
    }
}
