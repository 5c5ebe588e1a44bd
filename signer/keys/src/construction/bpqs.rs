//! A BPQS key of any mode. Blocks are made from the seed when a signature first needs them.

use std::collections::HashMap;

use hq_scheme::Message;
use hq_suites::bpqs::slh_dsa::SlhDsa;
use hq_suites::bpqs::{Address, Domain, Signature, Step};
use hq_suites::{ForeignKey, Key, NodeInput, OneTimeUse, SigningHash, wots, xmss};

use super::wots::{OneTimeKeys, SuiteHash};
use crate::seed::Seed;
use crate::shape::{COUNTER_SIDE, End, FOREIGN_SIDE, Shape};

/// The cache is emptied at this many blocks, which no whole signature spans.
const CACHED_BLOCKS: usize = 4096;

pub struct BpqsSecret<H: SigningHash> {
    keys: OneTimeKeys<H>,
    shape: Shape,
    foreign: Option<ForeignKey<H>>,
    blocks: HashMap<(u8, u32), Block<H>>,
}

struct Block<H: SigningHash> {
    /// By position. The last is the block's last node, of whatever kind.
    leaves: Vec<H::Digest>,
    nodes: Vec<H::Digest>,
    /// Of the next block, once a signature has needed it.
    certificate: Option<Box<wots::Signature<H>>>,
}

impl<H: SigningHash> BpqsSecret<H> {
    pub fn new(suite: &SuiteHash<H>, seed: &Seed, shape: Shape) -> Self {
        let seed = seed.child("bpqs", &[shape.mode.code(), shape.height]);
        Self { keys: OneTimeKeys::new(suite, &seed), shape, foreign: None, blocks: HashMap::new() }
    }

    /// Comes before any use of the other scheme, and first of all if the shape starts with it.
    ///
    /// # Soundness
    /// A one-time key may certify `key`, so it must be the same in every run.
    pub fn set_foreign(&mut self, key: ForeignKey<H>) {
        self.foreign = Some(key);
    }

    pub fn public_key(&mut self) -> Key<H> {
        let root = if self.shape.is_combined() {
            let children = [FOREIGN_SIDE, COUNTER_SIDE].map(|at| self.block(at, 0).nodes[0]);
            let (par, at) = (self.keys.par, Address::default());
            self.keys.hash.node_hash(NodeInput::Bpqs { par, at, domain: Domain::Pair, children })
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
    ) -> Signature<H> {
        let (at, payload) = (self.shape.address(index), H::message_payload(message));
        let wots =
            Box::new(self.keys.sign(&H::context(OneTimeUse::Message { at, slot }), &payload));
        let first = match self.block(at.side, at.block).nodes.get(usize::from(at.position) + 1) {
            Some(&next) => Step::Join { at, wots, next },
            None => Step::Last { at, wots },
        };
        self.finish(Signature::whole(vec![first]), at, known)
    }

    /// Adds the way up to a signature by the XMSS key inside this one.
    pub fn wrap_xmss(
        &mut self,
        key: Key<H>,
        signature: xmss::Signature<H>,
        known: Option<Address>,
    ) -> Signature<H> {
        let at = self.shape.foreign_address();
        let first = Step::Xmss { at, key, signature: Box::new(signature) };
        self.finish(Signature::whole(vec![first]), at, known)
    }

    /// Adds the way up to a signature by the SLH-DSA key inside this one.
    pub fn wrap_slh_dsa(&mut self, signature: SlhDsa, known: Option<Address>) -> Signature<H> {
        let at = signature.at;
        self.finish(Signature { slh_dsa: Some(signature), steps: vec![], stop: None }, at, known)
    }

    fn finish(
        &mut self,
        mut signature: Signature<H>,
        mut at: Address,
        known: Option<Address>,
    ) -> Signature<H> {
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

    fn certificate(&mut self, at: Address) -> Box<wots::Signature<H>> {
        if let Some(known) = &self.block(at.side, at.block).certificate {
            return known.clone();
        }
        let payload = H::certificate_payload(&self.block(at.side, at.block + 1).nodes[0]);
        let context = H::context(OneTimeUse::Certificate(at));
        let certificate = Box::new(self.keys.sign(&context, &payload));
        self.block(at.side, at.block).certificate.insert(certificate).clone()
    }

    fn block(&mut self, side: u8, block: u32) -> &mut Block<H> {
        if self.blocks.len() >= CACHED_BLOCKS {
            self.blocks.clear();
        }
        let Self { keys, shape, foreign, blocks } = self;
        let make = || Block::new(keys, Address { side, block, position: 0 }, *shape, foreign);
        blocks.entry((side, block)).or_insert_with(make)
    }
}

impl<H: SigningHash> Block<H> {
    fn new(
        keys: &OneTimeKeys<H>,
        first: Address,
        shape: Shape,
        foreign: &Option<ForeignKey<H>>,
    ) -> Self {
        let (last, end) = shape.end(first.side, first.block);
        let last = usize::from(last);
        let at = |position: usize| Address { position: position as u8, ..first };
        let mut leaves = keys.leaves(last + usize::from(end != End::Foreign), |position| {
            if position == last && end == End::Certifier {
                H::context(OneTimeUse::Certificate(at(position)))
            } else {
                // The slot enters a signature, but not its key.
                H::context(OneTimeUse::Message { at: at(position), slot: 0 })
            }
        });
        let (hash, par) = (keys.hash, keys.par);
        if end == End::Foreign {
            let key = foreign.expect("`set_foreign` comes first");
            leaves.push(hash.node_hash(NodeInput::Foreign { par, at: at(last), key }));
        }
        let mut nodes = leaves.clone();
        for position in (0..last).rev() {
            let (at, children) = (at(position), [leaves[position], nodes[position + 1]]);
            nodes[position] =
                hash.node_hash(NodeInput::Bpqs { par, at, domain: Domain::Node, children });
        }
        Self { leaves, nodes, certificate: None }
    }
}
