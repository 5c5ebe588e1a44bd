//! Where a BPQS node or one-time key stands, and the tweaks that follow from it.
//!
//! The high limb is 256 × block and the low limb never reaches p, so the low byte of a tweak's
//! integer is its tag, and no tweak here carries between limbs.

use p3_field::PrimeCharacteristicRing;

use crate::koala::{F, P, Tweak, wots};

/// Side 0 is a key with one scheme; a combined key has sides 1 and 2.
pub const SIDES: u8 = 3;
pub const MAX_BLOCKS: u32 = 1 << 22;
/// What one more position adds to the low limb: more than all 46 chains take.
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

impl Address {
    pub fn tweak(self, domain: Domain) -> Tweak {
        self.limbs(domain).map(F::from_u32)
    }

    /// The one-time key here, signing a user's message at `slot`.
    pub fn message_context(self, slot: u32) -> wots::Context {
        let [low, high] = self.tweak(Domain::MessageHash);
        wots::Context {
            message_tweak: [low + F::from_u32((slot & 0xff) << 8), high],
            message_suffix: F::from_u32(slot >> 8),
            chain_base: self.integer(Domain::MessageChain),
            leaf_tweak: self.tweak(Domain::MessageLeaf),
        }
    }

    /// The fallback key here, certifying the next block. No slot enters, so it signs one way.
    pub fn certificate_context(self) -> wots::Context {
        wots::Context {
            message_tweak: self.tweak(Domain::CertificateHash),
            message_suffix: F::ZERO,
            chain_base: self.integer(Domain::FallbackChain),
            leaf_tweak: self.tweak(Domain::FallbackLeaf),
        }
    }

    fn limbs(self, domain: Domain) -> [u32; 2] {
        let tag = domain as u32 + u32::from(self.side);
        [tag + u32::from(self.position) * POSITION_STRIDE, self.block << 8]
    }

    fn integer(self, domain: Domain) -> u64 {
        let [low, high] = self.limbs(domain).map(u64::from);
        low + high * u64::from(P)
    }
}
