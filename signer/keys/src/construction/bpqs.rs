//! A BPQS key of any mode. Blocks are made from the seed when a signature first needs them.

use std::collections::HashMap;

use super::field::bpqs::{
    Address, Domain, Signature, Step, certificate_context, certificate_message, message_context,
    slh_dsa::SlhDsa, tweak,
};
use super::field::{Digest, Key, bytes, wots, xmss};
use hq_scheme::{Message, Suite};

use super::wots::OneTimeKeys;
use crate::seed::Seed;
use crate::shape::{COUNTER_SIDE, End, FOREIGN_SIDE, Shape};

/// The cache is emptied at this many blocks, which no whole signature spans.
const CACHED_BLOCKS: usize = 4096;

/// The other scheme's public key, as its node hashes it.
pub type Halves = (Digest, Digest);

pub struct BpqsSecret {
    keys: OneTimeKeys,
    shape: Shape,
    foreign: Option<Halves>,
    blocks: HashMap<(u8, u32), Block>,
}

struct Block {
    /// By position. The last is the block's last node, of whatever kind.
    leaves: Vec<Digest>,
    nodes: Vec<Digest>,
    /// Of the next block, once a signature has needed it.
    certificate: Option<Box<wots::Signature>>,
}

impl BpqsSecret {
    pub fn new(suite: Suite, seed: &Seed, shape: Shape) -> Self {
        let seed = seed.child("bpqs", &[shape.mode.code(), shape.height]);
        Self { keys: OneTimeKeys::new(suite, &seed), shape, foreign: None, blocks: HashMap::new() }
    }

    /// Comes before any use of the other scheme, and first of all if the shape starts with it.
    ///
    /// # Soundness
    /// A one-time key may certify `halves`, so they must be the same in every run.
    pub fn set_foreign(&mut self, halves: Halves) {
        self.foreign = Some(halves);
    }

    pub fn public_key(&mut self) -> Key {
        let root = if self.shape.is_combined() {
            let [left, right] = [FOREIGN_SIDE, COUNTER_SIDE].map(|at| self.block(at, 0).nodes[0]);
            let tweak = tweak(Address::default(), Domain::Pair);
            self.keys.hasher.node(&self.keys.par, &tweak, &left, &right)
        } else {
            self.block(0, 0).nodes[0]
        };
        Key { root, par: self.keys.par }
    }

    /// The node where a signature from `at` can stop for a verifier who knows the node `known`.
    pub fn stop(&self, at: Address, known: Option<Address>) -> Option<Address> {
        known.filter(|known| {
            known.side == at.side
                && (known.block, known.position) <= (at.block, at.position)
                && known.position <= self.shape.end(known.side, known.block).0
        })
    }

    /// Signs with one-time key `index`.
    pub fn sign(
        &mut self,
        index: u32,
        slot: u32,
        message: &Message,
        known: Option<Address>,
    ) -> Signature {
        let (at, message) = (self.shape.address(index), bytes::limbs_of_bytes(message.as_bytes()));
        let wots = Box::new(self.keys.sign(&message_context(at, slot), &message));
        let first = match self.block(at.side, at.block).nodes.get(usize::from(at.position) + 1) {
            Some(&next) => Step::Join { at, wots, next },
            None => Step::Last { at, wots },
        };
        self.finish(Signature::whole(vec![first]), at, known)
    }

    /// Adds the way up to a signature by the XMSS key inside this one.
    pub fn wrap_xmss(
        &mut self,
        key: Key,
        signature: xmss::Signature,
        known: Option<Address>,
    ) -> Signature {
        let at = self.shape.foreign_address();
        let first = Step::Xmss { at, key, signature: Box::new(signature) };
        self.finish(Signature::whole(vec![first]), at, known)
    }

    /// Adds the way up to a signature by the SLH-DSA key inside this one.
    pub fn wrap_slh_dsa(&mut self, signature: SlhDsa, known: Option<Address>) -> Signature {
        let at = signature.at;
        self.finish(Signature { slh_dsa: Some(signature), steps: vec![], stop: None }, at, known)
    }

    fn finish(
        &mut self,
        mut signature: Signature,
        mut at: Address,
        known: Option<Address>,
    ) -> Signature {
        let side = at.side;
        signature.stop = self.stop(at, known);
        let top = signature.stop.unwrap_or(Address { side, block: 0, position: 0 });
        while at != top {
            signature.steps.push(if at.position > 0 {
                at.position -= 1;
                Step::Climb {
                    at,
                    leaf: self.block(side, at.block).leaves[usize::from(at.position)],
                }
            } else {
                let block = at.block - 1;
                at = Address { side, block, position: self.shape.end(side, block).0 };
                Step::Certify { at, wots: self.certificate(at) }
            });
        }
        if side != 0 && signature.stop.is_none() {
            let other = self.block(FOREIGN_SIDE + COUNTER_SIDE - side, 0).nodes[0];
            signature.steps.push(Step::Pair { side, other });
        }
        signature
    }

    fn certificate(&mut self, at: Address) -> Box<wots::Signature> {
        if let Some(known) = &self.block(at.side, at.block).certificate {
            return known.clone();
        }
        let message = certificate_message(&self.block(at.side, at.block + 1).nodes[0]);
        let certificate = Box::new(self.keys.sign(&certificate_context(at), &message));
        self.block(at.side, at.block).certificate.insert(certificate).clone()
    }

    fn block(&mut self, side: u8, block: u32) -> &mut Block {
        if self.blocks.len() >= CACHED_BLOCKS {
            self.blocks.clear();
        }
        let Self { keys, shape, foreign, blocks } = self;
        let make = || Block::new(keys, Address { side, block, position: 0 }, *shape, foreign);
        blocks.entry((side, block)).or_insert_with(make)
    }
}

impl Block {
    fn new(keys: &OneTimeKeys, first: Address, shape: Shape, foreign: &Option<Halves>) -> Self {
        let (last, end) = shape.end(first.side, first.block);
        let last = usize::from(last);
        let at = |position: usize| Address { position: position as u8, ..first };
        let mut leaves = keys.leaves(last + usize::from(end != End::Foreign), |position| {
            if position == last && end == End::Certifier {
                certificate_context(at(position))
            } else {
                // The slot enters a signature, but not its key.
                message_context(at(position), 0)
            }
        });
        if end == End::Foreign {
            let (left, right) = foreign.as_ref().expect("`set_foreign` comes first");
            leaves.push(keys.hasher.node(
                &keys.par,
                &tweak(at(last), Domain::Foreign),
                left,
                right,
            ));
        }
        let mut nodes = leaves.clone();
        for position in (0..last).rev() {
            let (tweak, next) = (tweak(at(position), Domain::Node), nodes[position + 1]);
            nodes[position] = keys.hasher.node(&keys.par, &tweak, &leaves[position], &next);
        }
        Self { leaves, nodes, certificate: None }
    }
}
