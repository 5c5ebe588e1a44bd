//! Where a BPQS node or one-time key stands, and what a hash there is for. The same in every suite.

/// Side 0 is a key with one scheme; a combined key has sides 1 and 2.
pub const SIDES: u8 = 3;
pub const MAX_BLOCKS: u32 = 1 << 22;
/// What one more position adds to a tweak: more than all 46 chains take.
pub const POSITION_STRIDE: u32 = 1 << 22;
/// The name that an XMSS key is hashed with.
pub const XMSS_NAME: u32 = 1;

/// What a hash is for. Its tag is this number plus the side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    MessageHash = 4,
    MessageChain = 8,
    MessageLeaf = 12,
    CertificateHash = 16,
    FallbackChain = 20,
    FallbackLeaf = 24,
    Node = 28,
    Foreign = 32,
    Pair = 36,
}

/// What a one-time key may sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Message,
    Fallback,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Address {
    /// Below [`SIDES`].
    pub side: u8,
    /// Below [`MAX_BLOCKS`].
    pub block: u32,
    pub position: u8,
}
