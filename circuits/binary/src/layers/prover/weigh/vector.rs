//! Bits in one of AVX2's registers.

use std::ops::{Add, Mul};

use safe_arch::{m256i, shl_imm_u16_m256i, shr_imm_u16_m256i};

/// 256 elements of GF(2). The compiler takes Plonky3's apart into words.
#[derive(Clone, Copy, Default)]
pub struct Bits(pub(super) m256i);

impl Bits {
    #[inline(always)]
    pub fn from_words(words: [u64; 4]) -> Self {
        Self(words.into())
    }

    #[inline(always)]
    pub fn words(self) -> [u64; 4] {
        self.0.into()
    }

    /// Moves each bit up within its byte. The bits that come in are arbitrary.
    #[inline(always)]
    pub fn up<const BY: i32>(self) -> Self {
        Self(shl_imm_u16_m256i::<BY>(self.0))
    }

    /// As [`Self::up`], the other way.
    #[inline(always)]
    pub fn down<const BY: i32>(self) -> Self {
        Self(shr_imm_u16_m256i::<BY>(self.0))
    }
}

impl Add for Bits {
    type Output = Self;

    #[inline(always)]
    #[allow(clippy::suspicious_arithmetic_impl, reason = "GF(2)")]
    fn add(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}

impl Mul for Bits {
    type Output = Self;

    #[inline(always)]
    #[allow(clippy::suspicious_arithmetic_impl, reason = "GF(2)")]
    fn mul(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

#[inline(always)]
pub fn prefetch(bits: &Bits) {
    safe_arch::prefetch_t1(bits);
}
