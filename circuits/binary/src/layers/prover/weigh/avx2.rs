//! The lookups as byte shuffles. Each gives one of a word's 24 bytes, for all 32 tracks.

use std::array::from_fn;

use p3_field::{BasedVectorSpace, PackedValue, PrimeCharacteristicRing};
use safe_arch::{
    m128i, m256i, set_m128i_m256i, shr_imm_u16_m256i, shuffle_av_i8z_half_m256i as shuffle,
    unpack_high_i8_m256i, unpack_high_i16_m256i, unpack_high_i32_m256i, unpack_low_i8_m256i,
    unpack_low_i16_m256i, unpack_low_i32_m256i,
};

use super::{Bits, Tracks, VECTORS};
use crate::field::{Ext, F, LIMBS, Packed, PackedExt, limbs};

const WORD_BYTES: usize = size_of::<Ext>();

/// For each byte of a word, its 16 values for the low half of a track, and those for the high half.
#[derive(Clone, Copy)]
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
    pub fn new(weights: &[Ext; 8]) -> Self {
        let mut table = [[m128i::default(); 2]; WORD_BYTES];
        for (limb, table) in table.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            let of = |bit: usize| limbs(weights[bit])[limb].to_bits();
            let weights: [m256i; 4] =
                from_fn(|bit| [of(bit), of(bit), of(bit + 4), of(bit + 4)].into());
            for (halves, spreads) in table.iter_mut().zip(&SPREADS) {
                let of_bit = |bit: usize| shuffle(weights[bit], spreads[bit].into());
                let [a, b, c, d]: [u64; 4] = (of_bit(0) ^ of_bit(1) ^ of_bit(2) ^ of_bit(3)).into();
                *halves = [[a, b].into(), [c, d].into()];
            }
        }
        Self(table)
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

    pub fn tracks(&self) -> Tracks {
        let mut tracks = [PackedExt::ZERO; VECTORS];
        gather(|byte| self.0[byte], &mut tracks);
        tracks
    }

    /// The sums of two vectors, which never leave the registers.
    pub(super) fn of_two([first, second]: &[Table; 2], bits: [Bits; 2], sums: &mut Tracks) {
        let (of_first, of_second) = (halves(bits[0]), halves(bits[1]));
        gather(|byte| first.look_up(byte, of_first) ^ second.look_up(byte, of_second), sums);
    }
}

#[inline(always)]
fn halves(bits: Bits) -> [m256i; 2] {
    let (bytes, mask) = (m256i::from(bits.to_bits().to_words()), m256i::from([0x0f_u8; 32]));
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
    let mut words = [[[0_u64; 4]; 8]; LIMBS];
    for (limb, words) in words.iter_mut().enumerate() {
        let mut ones = [m256i::default(); 8];
        ones.iter_mut().enumerate().for_each(|(at, one)| *one = byte(8 * limb + at));
        let twos = interleave!(ones, unpack_low_i8_m256i, unpack_high_i8_m256i, [0, 1] [2, 3] [4, 5] [6, 7]);
        let fours = interleave!(twos, unpack_low_i16_m256i, unpack_high_i16_m256i, [0, 2] [1, 3] [4, 6] [5, 7]);
        let eights = interleave!(fours, unpack_low_i32_m256i, unpack_high_i32_m256i, [0, 4] [1, 5] [2, 6] [3, 7]);
        words.iter_mut().zip(eights).for_each(|(words, eight)| *words = eight.into());
    }
    for (vector, track) in tracks.iter_mut().enumerate() {
        *track = BasedVectorSpace::<Packed>::from_basis_coefficients_fn(|limb| {
            let words = &words[limb].as_flattened()[vector * Packed::WIDTH..];
            Packed::from_fn(|lane| F::new(words[lane]))
        });
    }
}
