//! Keys of the `keccak` suite for a few slots, with made-up nodes in place of all other leaves.
//!
//! No verifier can tell, but such a key is not the one that its seed gives. Stored keys never come
//! from here: a top one-time key would sign another root for each choice of slots.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, OnceLock};

use hq_scheme::{Message, PublicKey};
use hq_suites::keccak::{HEIGHT, Keccak, Key, Layer, LayerSignature, Payload, Signature, Word};

use crate::construction::keccak::{Codeword, KeccakSecret};
use crate::construction::tree::{Tree, filler_places};
use crate::seed::Seed;

const FOUND: &str = "all attempts fail with a probability below 2^-100";

/// A key's parameter and its one bottom tree, which several keys may share.
pub struct Bottom {
    secret: KeccakSecret,
    first_slot: u32,
    tree: Tree<Keccak>,
    codeword_of_root: OnceLock<Codeword>,
    signed_last: Mutex<Option<((u32, Message), LayerSignature)>>,
}

impl Bottom {
    /// `slots` lie in one bottom tree.
    pub fn new(seed: &Seed, slots: RangeInclusive<u32>) -> Self {
        let (secret, first_slot) = (KeccakSecret::new(seed), *slots.start());
        let tree = sparse_tree(&secret, seed, Layer::Bottom, slots);
        let (codeword_of_root, signed_last) = Default::default();
        Self { secret, first_slot, tree, codeword_of_root, signed_last }
    }

    /// What any top one-time key above this tree signs.
    pub fn codeword_of_root(&self) -> Codeword {
        // No lock is held over a search, whose threads may meanwhile take up another key's work.
        self.codeword_of_root.get().copied().unwrap_or_else(|| {
            let root = Payload::BottomRoot(self.tree.root());
            let found = self.secret.search(Layer::Top.key_of(self.first_slot), root).expect(FOUND);
            *self.codeword_of_root.get_or_init(|| found)
        })
    }

    pub fn sign(&self, slot: u32, message: &Message) -> LayerSignature {
        let last = || self.signed_last.lock().expect("nothing panics under this lock");
        let known = last().clone().filter(|(about, _)| *about == (slot, *message));
        known.map(|(_, signature)| signature).unwrap_or_else(|| {
            let key = Layer::Bottom.key_of(slot);
            let found = self.secret.search(key, Payload::Message(*message)).expect(FOUND);
            let wots = self.secret.reveal(key, &found);
            let signature = LayerSignature { wots, path: Tree::path(&[&self.tree], slot, 0) };
            *last() = Some(((slot, *message), signature.clone()));
            signature
        })
    }
}

pub struct SmallKeccak {
    bottom: Arc<Bottom>,
    secret: KeccakSecret,
    top: Tree<Keccak>,
}

impl SmallKeccak {
    pub fn new(bottom: Arc<Bottom>, seed: &Seed) -> Self {
        let mut secret = KeccakSecret::new(seed);
        secret.par = bottom.secret.par;
        let index = Layer::Top.key_of(bottom.first_slot).index;
        let top = sparse_tree(&secret, seed, Layer::Top, index..=index);
        Self { bottom, secret, top }
    }

    pub fn public_key(&self) -> PublicKey {
        Key { root: self.top.root(), par: self.secret.par }.into()
    }

    pub fn sign(&self, slot: u32, message: &Message) -> Vec<u8> {
        let wots = self.secret.reveal(Layer::Top.key_of(slot), &self.bottom.codeword_of_root());
        let top = LayerSignature { wots, path: Tree::path(&[&self.top], slot, HEIGHT) };
        Signature { slot, layers: [self.bottom.sign(slot, message), top] }.encode()
    }
}

fn sparse_tree(
    secret: &KeccakSecret,
    seed: &Seed,
    layer: Layer,
    keys: RangeInclusive<u32>,
) -> Tree<Keccak> {
    let (lowest, first) = (layer.lowest_level(), *keys.start());
    let places = filler_places(lowest, lowest + HEIGHT, first, *keys.end());
    let filler = |&(level, index): &(usize, u32)| -> Word {
        *seed.derive("filler", [level as u32, index].map(u32::to_le_bytes).as_flattened())
    };
    let (leaves, fillers) = (secret.leaves(layer, keys), Vec::from_iter(places.iter().map(filler)));
    Tree::build(&Keccak, &secret.par, (lowest, first), lowest + HEIGHT, leaves, &fillers)
}
