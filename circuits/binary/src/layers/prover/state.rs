//! One state of every permutation, with each position's bits side by side.
//!
//! From its lowest bit on, a permutation's index has three bits for its place in a byte, then the
//! slab within a block, then five bits for its *track*, which is a byte of a vector, then the block.
//! The variables that are bound first thus never cross tracks.

use std::array::from_fn;

use p3_binary_field::PackedGf2x64;
use p3_field::PrimeCharacteristicRing;
use rayon::prelude::*;

use super::tracks::{LOG_TRACKS, TRACKS, Tracks, track_of};
use super::weigh::Bits;
use crate::field::Ext;
use crate::layers::keccak::{COLUMNS, LANE_BITS, LANES, PLANES};
use crate::polynomial::eq_range;

pub const ROWS: usize = PLANES * LANE_BITS;
/// The variables that pick a bit of a byte.
pub const IN_BYTE: usize = 3;

/// The states of 256 permutations.
pub type Slab = [[Bits; COLUMNS]; ROWS];

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// How many variables are bound before field elements are stored: 4, 6 or 8.
    pub depth: usize,
    blocks: usize,
}

impl Shape {
    pub fn new(permutations: usize, depth: usize) -> Self {
        Self { depth, blocks: permutations.div_ceil(TRACKS << depth).max(1) }
    }

    /// More depth stores less, but takes larger tables, and pads to a larger block.
    pub fn fastest(permutations: usize) -> Self {
        let depth = match permutations {
            ..=2048 => 4,
            2049..=32_768 => 6,
            _ => 8,
        };
        Self::new(permutations, depth)
    }

    /// The permutations, with those of zeros that fill the last block.
    pub fn len(self) -> usize {
        (self.blocks * TRACKS) << self.depth
    }

    pub fn bytes(self) -> usize {
        (self.slabs() + 1) * size_of::<Slab>()
    }

    /// Cuts the slabs into runs in which a track has 2^`bound` permutations. For each run, gives the
    /// weight that the coordinates of `point` from `bound` on have for each track.
    pub fn run_weights(self, point: &[Ext], bound: usize) -> Vec<Tracks> {
        let weights = eq_range(&point[bound..], Ext::ONE, 0, self.len() >> bound);
        let of_run = |run| {
            Tracks::from_fn(|track| weights[self.first(run << (bound - IN_BYTE), track) >> bound])
        };
        (0..self.slabs() >> (bound - IN_BYTE)).map(of_run).collect()
    }

    fn slabs(self) -> usize {
        self.blocks << (self.depth - IN_BYTE)
    }

    /// The first of the eight permutations in a slab's track.
    fn first(self, slab: usize, track: usize) -> usize {
        let per_block = 1 << (self.depth - IN_BYTE);
        ((((slab / per_block) << LOG_TRACKS) + track) << self.depth)
            + ((slab % per_block) << IN_BYTE)
    }
}

pub struct State {
    pub shape: Shape,
    /// After the blocks comes one slab of padding.
    slabs: Vec<Slab>,
}

impl State {
    pub fn new(shape: Shape, states: &[[u64; LANES]], padding: &[u64; LANES]) -> Self {
        let mut slabs = vec![[[Bits::default(); COLUMNS]; ROWS]; shape.slabs() + 1];
        slabs.par_iter_mut().enumerate().for_each(|(at, slab)| {
            let index = |bit: usize| shape.first(at, track_of(bit / 8)) + bit % 8;
            let states: [_; 8 * TRACKS] = from_fn(|bit| states.get(index(bit)).unwrap_or(padding));
            for lane in 0..LANES {
                let mut squares = states.map(|state| PackedGf2x64::new(state[lane]));
                squares.chunks_exact_mut(LANE_BITS).for_each(PackedGf2x64::transpose);
                for (z, row) in
                    slab[lane / COLUMNS * LANE_BITS..][..LANE_BITS].iter_mut().enumerate()
                {
                    row[lane % COLUMNS] =
                        Bits::from_words(from_fn(|word| squares[word * LANE_BITS + z].to_bits()));
                }
            }
        });
        Self { shape, slabs }
    }

    pub fn update(&mut self, step: impl Fn(&mut Slab) + Send + Sync) {
        self.slabs.par_iter_mut().for_each(step);
    }

    pub fn slabs(&self) -> &[Slab] {
        &self.slabs[..self.shape.slabs()]
    }

    /// A row of every permutation past the blocks.
    pub fn padding(&self, row: usize) -> [Ext; COLUMNS] {
        self.slabs[self.shape.slabs()][row].map(|bits| Ext::from_bool(bits.words()[0] != 0))
    }
}
