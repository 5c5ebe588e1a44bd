//! The prover's end of the channel. Each method answers the one of [`crate::channel::Channel`]
//! that its documentation names.

use hq_multilinear::multiproof::siblings;
use rayon::prelude::*;

use crate::channel::Sponge;
use crate::field::{Ext, F, LIMBS, limbs, word};
use crate::hash::{self, DIGEST_LIMBS, Digest, Domain};

/// The nonces that one task tries.
const TRIES: u64 = 256;

#[derive(Clone, Default)]
pub struct Writer {
    sponge: Sponge<Ext>,
    /// The proof so far.
    pub limbs: Vec<F>,
}

impl Writer {
    /// `absorb`.
    pub fn absorb(&mut self, word: Ext) {
        self.sponge.absorb(word);
    }

    /// `read_limbs`, and one `read` for each whole word of a longer list.
    pub fn write_limbs(&mut self, limbs: &[F]) {
        self.limbs.extend(limbs);
        limbs.chunks(LIMBS).for_each(|limbs| self.absorb(word(limbs)));
    }

    /// `read`.
    pub fn write(&mut self, word: Ext) {
        self.write_limbs(&limbs(word));
    }

    /// `read_many`.
    pub fn write_many(&mut self, words: &[Ext]) {
        words.iter().for_each(|&word| self.write(word));
    }

    /// `read_root`.
    pub fn write_root(&mut self, root: &Digest) {
        self.write_limbs(root);
    }

    /// `draw`.
    pub fn draw(&mut self) -> Ext {
        self.sponge.draw(hash::link)
    }

    /// `draw_many`.
    pub fn draw_many(&mut self, count: usize) -> Vec<Ext> {
        (0..count).map(|_| self.draw()).collect()
    }

    /// `check_work`, with the least nonce, so that the proof does not depend on the threads.
    pub fn grind(&mut self, bits: usize) {
        if bits > 0 {
            let _ = self.draw();
            self.write_limbs(&[least_nonce(hash::digest_of(self.sponge.digest()), bits)]);
            let _ = self.draw();
        }
    }

    /// The first half of `query`: each query's index.
    pub fn draw_indices(&mut self, depth: usize, count: usize) -> Vec<usize> {
        let drawn = self.draw_many(count.div_ceil(LIMBS)).into_iter().flat_map(limbs);
        drawn.take(count).map(|limb| (limb.to_bits() % (1 << depth)) as usize).collect()
    }

    /// The second half of `query`. `leaves` has the limbs of each of the distinct, ascending
    /// `indices`, and `node` gives the digest at a depth and an index.
    pub fn write_multiproof(
        &mut self,
        indices: &[usize],
        leaves: &[F],
        depth: usize,
        node: impl Fn(usize, usize) -> Digest,
    ) {
        self.limbs.extend(leaves);
        self.limbs.extend(siblings(indices, depth).into_iter().flat_map(|(d, at)| node(d, at)));
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.limbs.iter().flat_map(|limb| limb.to_bits().to_le_bytes()).collect()
    }
}

fn least_nonce(digest: Digest, bits: usize) -> F {
    let message = |nonce| digest.into_iter().chain(limbs(F::new(nonce).into()));
    let try_task = |task: u64| {
        let messages: Vec<_> = (task * TRIES..(task + 1) * TRIES).flat_map(message).collect();
        let digests = hash::many(Domain::Transcript, &messages, DIGEST_LIMBS + LIMBS);
        let passes = |digest: &Digest| digest[0].to_bits().trailing_zeros() as usize >= bits;
        Some(task * TRIES + digests.iter().position(passes)? as u64)
    };
    // Short batches, so that little is hashed past the nonce.
    let batch = ((1 << bits) / 32 / TRIES).max(2);
    let try_batch = |first| (first..first + batch).into_par_iter().filter_map(try_task).min();
    F::new((0..).step_by(batch as usize).find_map(try_batch).expect("the search has no end"))
}
