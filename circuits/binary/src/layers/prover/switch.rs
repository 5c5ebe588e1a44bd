//! The sumcheck of ring switching, over the permutations' input lanes.
//!
//! Its weights are never stored. In each round they are an additive map of the plain weights of the
//! variables that are still free, which is a weighted sum of those weights' bits.

use std::array::from_fn;

use p3_field::PrimeCharacteristicRing;
use rayon::prelude::*;

use super::grid::add;
use super::tracks::{TRACKS, Tracks, track_of};
use super::weigh::{Bits, Table, tables, weigh};
use crate::field::{Ext, F, LIMB_BITS, LIMBS, limbs};
use crate::layers::claim::LaneClaim;
use crate::layers::keccak::LANES;
use crate::layers::switch::Twist;
use crate::polynomial::{dot, eq_range, line};
use crate::prover::Writer;

const WORD_BYTES: usize = size_of::<Ext>();
const WORD_BITS: usize = LIMBS * LIMB_BITS;

/// A word in each track.
type Bytes = [Bits; WORD_BYTES];

pub fn bytes(permutations: usize) -> usize {
    // The lanes after one round, and the weights of the next.
    (LANES + 1) * permutations.div_ceil(2) * WORD_BYTES
}

pub fn to_lanes(
    writer: &mut Writer,
    inputs: &[[u64; LANES]],
    lanes: &[Ext],
    mut point: Vec<Ext>,
) -> LaneClaim<Ext> {
    let mut twist = Twist::new(writer.draw());
    let mut bound: [Vec<Ext>; LANES] = Default::default();
    for variable in 0..point.len() {
        let (old, pairs) = (point[variable], inputs.len().div_ceil(2 << variable));
        let input =
            |lane: usize, at: usize| inputs.get(at).map_or(F::ZERO, |input| F::new(input[lane]));
        let round = Round::new(&twist, old, &point[variable + 1..], pairs);
        let of_lane = |(lane, bound): (usize, &Vec<Ext>)| match variable {
            0 => round.message(lanes[lane], |at| input(lane, at).into()),
            _ => round.message(lanes[lane], |at| bound.get(at).copied().unwrap_or_default()),
        };
        writer
            .write_many(&bound.par_iter().enumerate().map(of_lane).reduce(|| [Ext::ZERO; 2], add));
        drop(round);
        let new = writer.draw();
        bound.par_iter_mut().enumerate().for_each(|(lane, bound)| {
            if variable == 0 {
                let [low, high] = [0, 1].map(|side| move |pair| input(lane, 2 * pair + side));
                bound.extend((0..pairs).map(|pair| new * (low(pair) + high(pair)) + low(pair)));
            } else {
                for pair in 0..pairs {
                    let high = bound.get(2 * pair + 1).copied().unwrap_or_default();
                    bound[pair] = line(bound[2 * pair], high, new);
                }
                bound.truncate(pairs);
            }
        });
        twist.bind(old, new);
        point[variable] = new;
    }
    let weights = from_fn(|lane| twist.apply(lanes[lane]));
    let values = bound.map(|bound| bound.first().copied().unwrap_or_default());
    LaneClaim { point, weights, value: dot(&weights, &values, Ext::ZERO) }
}

struct Round {
    twist: Additive,
    /// The old coordinate of this round's variable.
    old: Ext,
    /// The plain weight of each pair.
    rest: Vec<Bytes>,
}

impl Round {
    fn new(twist: &Twist<Ext>, old: Ext, rest: &[Ext], pairs: usize) -> Self {
        let images: Vec<_> =
            (0..WORD_BITS).into_par_iter().map(|bit| twist.apply(unit(bit))).collect();
        let of_chunk = |first| sliced(&eq_range(rest, Ext::ONE, first, TRACKS.min(pairs - first)));
        let rest = (0..pairs).into_par_iter().step_by(TRACKS).map(of_chunk).collect();
        Self { twist: Additive::new(&images), old, rest }
    }

    /// One lane's share of the constant and of the coefficient of the square.
    fn message(&self, lane: Ext, value: impl Fn(usize) -> Ext + Sync) -> [Ext; 2] {
        let [at_zero, slope] = [lane * (Ext::ONE - self.old), lane].map(|by| self.twist.after(by));
        let of_chunk = |(chunk, rest): (usize, &Bytes)| {
            let [low, high] = [0, 1]
                .map(|side| Tracks::from_fn(|track| value(2 * (chunk * TRACKS + track) + side)));
            [
                at_zero.apply(rest).dot(|at| low.vector(at)),
                slope.apply(rest).dot(|at| low.vector(at) + high.vector(at)),
            ]
        };
        let chunks = self.rest.par_iter().enumerate().with_min_len(64);
        chunks.map(of_chunk).reduce(|| [Ext::ZERO; 2], add)
    }
}

/// An additive map of words.
struct Additive(Vec<Table>);

impl Additive {
    /// From the image of each [`unit`].
    fn new(images: &[Ext]) -> Self {
        Self(tables(images))
    }

    fn apply(&self, words: &Bytes) -> Tracks {
        let mut images = Tracks::default();
        weigh(&self.0, |byte| words[byte], &mut images);
        images
    }

    /// Multiplies by `factor` first.
    fn after(&self, factor: Ext) -> Self {
        let products: [_; WORD_BITS] = from_fn(|bit| factor * unit(bit));
        let images: Vec<_> =
            products.chunks(TRACKS).map(|words| self.apply(&sliced(words))).collect();
        Self::new(&from_fn::<_, WORD_BITS, _>(|bit| images[bit / TRACKS].word(bit % TRACKS)))
    }
}

/// The word with only this bit set.
fn unit(bit: usize) -> Ext {
    Ext::new(from_fn(|limb| F::new(u64::from(limb == bit / LIMB_BITS) << (bit % LIMB_BITS))))
}

/// Zeros follow the last word.
fn sliced(words: &[Ext]) -> Bytes {
    let mut bytes = [[0; TRACKS]; WORD_BYTES];
    for place in 0..TRACKS {
        let word = limbs(words.get(track_of(place)).copied().unwrap_or_default());
        let word = word.map(|limb| limb.to_bits().to_le_bytes());
        bytes.iter_mut().zip(word.as_flattened()).for_each(|(bytes, &byte)| bytes[place] = byte);
    }
    bytes.map(|bytes| Bits::from_words(from_fn(|at| u64::from_le_bytes(bytes.as_chunks().0[at]))))
}
