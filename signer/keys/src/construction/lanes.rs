//! Moving values in and out of vector lanes.

use super::field::{F, MODULUS, Packed, TWEAK_LEN, tweak};
use p3_field::{PackedValue, PrimeCharacteristicRing};

pub const WIDTH: usize = Packed::WIDTH;

/// The same value in every lane.
pub fn splat<const N: usize>(value: &[F; N]) -> [Packed; N] {
    value.map(Packed::from)
}

pub fn pack<const N: usize>(value_of: impl FnMut(usize) -> [F; N]) -> [Packed; N] {
    let values: [_; WIDTH] = std::array::from_fn(value_of);
    std::array::from_fn(|i| Packed::from_fn(|lane| values[lane][i]))
}

pub fn unpack<const N: usize>(packed: &[Packed; N], lane: usize) -> [F; N] {
    std::array::from_fn(|i| packed[i].as_slice()[lane])
}

/// A chain in each lane, named by the tweak integer of its position 0.
pub struct Chains {
    pub bases: [u64; WIDTH],
    limbs: [Packed; TWEAK_LEN],
    /// Offsets below this carry into no lane's high limb.
    headroom: u64,
}

impl Chains {
    pub fn new(base_of: impl FnMut(usize) -> u64) -> Self {
        let bases: [u64; WIDTH] = std::array::from_fn(base_of);
        let highest = bases.iter().fold(0, |most, base| most.max(base % MODULUS));
        let limbs = pack(|lane| tweak::from_integer(bases[lane]));
        Self { bases, limbs, headroom: MODULUS - highest }
    }

    /// Each lane's tweak, `offset` past its base.
    pub fn tweak(&self, offset: u32) -> [Packed; TWEAK_LEN] {
        if u64::from(offset) < self.headroom {
            let mut limbs = self.limbs;
            limbs[0] += F::from_u32(offset);
            limbs
        } else {
            pack(|lane| tweak::from_integer(self.bases[lane] + u64::from(offset)))
        }
    }
}
