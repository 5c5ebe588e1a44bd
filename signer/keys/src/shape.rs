//! The modes of a BPQS key, each as a choice of what ends every block on every side.

use hq_scheme::{PROVABLE_CERTIFICATES, PROVABLE_POSITION};
use hq_suites::bpqs::{Address, MAX_BLOCKS};
use serde::Serialize;
use strum::{VariantArray, VariantNames};

/// How a BPQS key goes on after its first block of one-time keys.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    strum::Display,
    strum::IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[serde(into = "&str")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Mode {
    /// It does not: height + 1 signatures in all.
    Few = 0,
    /// As `Full`, with one message to a block.
    Ext = 1,
    /// A fallback key ends each block and certifies the next.
    #[default]
    Full = 2,
    /// Another scheme's key ends the block.
    Vers1 = 3,
    /// `Few` beside another scheme, both certified when first used.
    CombinedA = 4,
    /// `Few` beside another scheme, both under the root from the start.
    CombinedB = 5,
    /// `Few` from the start, beside another scheme that is certified when first used.
    CombinedC = 6,
}

hq_suites::names_and_codes!(Mode, "mode");

/// The other scheme in a `vers1` or combined key.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    strum::Display,
    strum::IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[serde(into = "&str")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Fallback {
    /// XMSS of the same suite: one signature a slot, which can be proved.
    #[default]
    Xmss = 0,
    /// SLH-DSA-SHA2-128s: stateless, and never proved.
    SlhDsa = 1,
}

hq_suites::names_and_codes!(Fallback, "fallback");

impl Mode {
    /// Whether the key holds another scheme.
    pub const fn has_fallback(self) -> bool {
        !matches!(self, Self::Few | Self::Ext | Self::Full)
    }
}

/// A combined key has the other scheme on the left and its own one-time keys on the right.
pub const FOREIGN_SIDE: u8 = 1;
pub const COUNTER_SIDE: u8 = 2;

/// The last node of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Message,
    Certifier,
    Foreign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub mode: Mode,
    /// The position of the last node in a block of message keys: at least 1, and 1 for `Ext`.
    pub height: u8,
}

impl Shape {
    pub const fn is_combined(self) -> bool {
        matches!(self.mode, Mode::CombinedA | Mode::CombinedB | Mode::CombinedC)
    }

    /// Whether the public key depends on the other scheme's.
    pub const fn starts_with_foreign(self) -> bool {
        matches!(self.mode, Mode::Vers1 | Mode::CombinedB)
    }

    /// The position of a block's last node, and what that is.
    pub fn end(self, side: u8, block: u32) -> (u8, End) {
        match self.mode {
            Mode::Ext | Mode::Full => (self.height, End::Certifier),
            Mode::Vers1 => (self.height, End::Foreign),
            _ if block < self.first_block(side) => (0, End::Certifier),
            _ if side == FOREIGN_SIDE => (0, End::Foreign),
            _ => (self.height, End::Message),
        }
    }

    /// How many one-time keys sign messages.
    pub fn capacity(self) -> u32 {
        let height = u32::from(self.height);
        match self.mode {
            Mode::Ext | Mode::Full => height * MAX_BLOCKS,
            Mode::Vers1 => height,
            _ => height + 1,
        }
    }

    /// How many of the first one-time keys make signatures that a proof takes.
    pub fn provable(self) -> u32 {
        if self.height > PROVABLE_POSITION {
            return u32::from(PROVABLE_POSITION) + 1;
        }
        match self.mode {
            Mode::Ext | Mode::Full => u32::from(self.height) * (PROVABLE_CERTIFICATES + 1),
            _ => self.capacity(),
        }
    }

    /// Where one-time key `index` stands, for an index below the capacity.
    pub fn address(self, index: u32) -> Address {
        let (side, height) =
            (if self.is_combined() { COUNTER_SIDE } else { 0 }, u32::from(self.height));
        let (block, position) = match self.mode {
            Mode::Ext | Mode::Full => (index / height, index % height),
            _ => (self.first_block(side), index),
        };
        Address { side, block, position: position as u8 }
    }

    /// Where the other scheme's key stands, in a mode that has one.
    pub fn foreign_address(self) -> Address {
        let side = if self.is_combined() { FOREIGN_SIDE } else { 0 };
        let block = self.first_block(side);
        Address { side, block, position: self.end(side, block).0 }
    }

    /// 1 for a side that is certified later.
    fn first_block(self, side: u8) -> u32 {
        matches!((self.mode, side), (Mode::CombinedA, _) | (Mode::CombinedC, FOREIGN_SIDE)).into()
    }
}
