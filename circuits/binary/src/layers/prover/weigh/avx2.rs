//! The lookups as byte shuffles. Each gives one of a word's 24 bytes, for all 32 tracks.

use std::array::from_fn;

use safe_arch::{
    extract_m128i_m256i, m128i, m256i, set_m128i_m256i, shr_imm_u16_m256i,
    shuffle_av_i8z_half_m256i as shuffle, unpack_high_i8_m256i, unpack_high_i16_m256i,
    unpack_high_i32_m256i, unpack_low_i8_m256i, unpack_low_i16_m256i, unpack_low_i32_m256i,
};

use super::vector::Bits;
use crate::field::{Ext, F, limbs};
use crate::layers::prover::tracks::Tracks;

const WORD_BYTES: usize = size_of::<Ext>();

/// For each byte of a word, its 16 values for the low half of a track, and those for the high half.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Table([[m128i; 2]; WORD_BYTES]);

/// Shuffles that copy a byte of a limb to the entries in which a bit is set, and clear the others.
const SPREADS: [[[u8; 32]; 4]; 8] = {
    let (mut spreads, mut at) = ([[[0x80; 32]; 4]; 8], 0);
    while at < 8 * 4 * 32 {
        let (byte, bit, entry) = (at / 128, at / 32 % 4, at % 32);
        if entry >> bit & 1 == 1 {
            spreads[byte][bit][entry] = byte as u8;
        }
        at += 1;
    }
    spreads
};

impl Table {
    #[inline(always)]
    pub fn set(&mut self, weights: &[Ext; 8]) {
        for (limb, table) in self.0.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            let of = |bit: usize| limbs(weights[bit])[limb].to_bits();
            let weights: [m256i; 4] =
                from_fn(|bit| [of(bit), of(bit), of(bit + 4), of(bit + 4)].into());
            for (halves, spreads) in table.iter_mut().zip(&SPREADS) {
                let of_bit = |bit: usize| shuffle(weights[bit], spreads[bit].into());
                let sums = of_bit(0) ^ of_bit(1) ^ of_bit(2) ^ of_bit(3);
                *halves = [extract_m128i_m256i::<0>(sums), extract_m128i_m256i::<1>(sums)];
            }
        }
    }

    /// Adds `word` to every sum.
    pub fn shift(&mut self, word: Ext) {
        let bytes = limbs(word).map(|limb| limb.to_bits().to_le_bytes());
        for ([low, _], &byte) in self.0.iter_mut().zip(bytes.as_flattened()) {
            *low ^= [byte; 16].into();
        }
    }

    #[inline(always)]
    fn look_up(&self, byte: usize, [low, high]: [m256i; 2]) -> m256i {
        let [of_low, of_high] = self.0[byte];
        shuffle(set_m128i_m256i(of_low, of_low), low)
            ^ shuffle(set_m128i_m256i(of_high, of_high), high)
    }
}

/// For each byte of a word, that byte of each track's sum.
#[derive(Clone, Copy, Default)]
pub struct Sums([m256i; WORD_BYTES]);

impl Sums {
    /// Up to six vectors' halves fit in the registers.
    #[inline(always)]
    pub fn add<const N: usize>(&mut self, tables: &[Table; N], bits: [Bits; N]) {
        let halves: [_; N] = from_fn(|at| halves(bits[at]));
        for (byte, sum) in self.0.iter_mut().enumerate() {
            for (table, &halves) in tables.iter().zip(&halves) {
                *sum ^= table.look_up(byte, halves);
            }
        }
    }

    #[inline(always)]
    pub fn of<const N: usize>(tables: &[Table; N], bits: [Bits; N]) -> Self {
        let halves: [_; N] = from_fn(|at| halves(bits[at]));
        Self(from_fn(|byte| {
            (1..N).fold(tables[0].look_up(byte, halves[0]), |sum, at| {
                sum ^ tables[at].look_up(byte, halves[at])
            })
        }))
    }

    pub fn write(&self, tracks: &mut Tracks) {
        gather(|byte| self.0[byte], tracks);
    }

    /// The sums of two vectors, which never leave the registers.
    pub(super) fn of_two([first, second]: &[Table; 2], bits: [Bits; 2], sums: &mut Tracks) {
        let (of_first, of_second) = (halves(bits[0]), halves(bits[1]));
        gather(|byte| first.look_up(byte, of_first) ^ second.look_up(byte, of_second), sums);
    }
}

#[inline(always)]
fn halves(bits: Bits) -> [m256i; 2] {
    let (bytes, mask) = (bits.0, m256i::from([0x0f_u8; 32]));
    [bytes & mask, shr_imm_u16_m256i::<4>(bytes) & mask]
}

/// Puts each track's bytes together.
#[inline(always)]
fn gather(byte: impl Fn(usize) -> m256i, tracks: &mut Tracks) {
    macro_rules! interleave {
        ($vectors:ident, $low:ident, $high:ident, $([$left:literal, $right:literal])*) => {
            [$($low($vectors[$left], $vectors[$right]), $high($vectors[$left], $vectors[$right])),*]
        };
    }
    for (limb, limbs) in tracks.0.iter_mut().enumerate() {
        let mut ones = [m256i::default(); 8];
        ones.iter_mut().enumerate().for_each(|(at, one)| *one = byte(8 * limb + at));
        let twos = interleave!(ones, unpack_low_i8_m256i, unpack_high_i8_m256i, [0, 1] [2, 3] [4, 5] [6, 7]);
        let fours = interleave!(twos, unpack_low_i16_m256i, unpack_high_i16_m256i, [0, 2] [1, 3] [4, 6] [5, 7]);
        let eights = interleave!(fours, unpack_low_i32_m256i, unpack_high_i32_m256i, [0, 4] [1, 5] [2, 6] [3, 7]);
        for (limbs, eight) in limbs.as_chunks_mut().0.iter_mut().zip(eights) {
            *limbs = <[u64; 4]>::from(eight).map(F::new);
        }
    }
}
