//! Fills a row as the prover does, but from arbitrary values, and lets a test meddle on the way.
//! The key is whatever root the row reaches.

use std::array::from_fn;

use hq_binary::field::F;
use hq_binary_air::bus::Signed;
use hq_binary_air::form::Cell;
use hq_binary_air::layout::TableId;
use hq_binary_air::signature::MEMBER_SLOT;
use hq_binary_air::signature::layer::{DIGEST_SLOT, slot};
use hq_binary_air::sponge::{DIGEST, LANES, WORD};
use hq_binary_air::trace::signature::{self as fill, COLUMNS, Word, columns};
use hq_binary_air::trace::{Row, Sheet, permute};
use hq_suites::keccak::address::PREFIX_LANES;
use hq_suites::keccak::sponge::{bytes, lanes};
use hq_suites::keccak::{CHAINS, HEIGHT, Key, LAYERS, Layer, STEPS};

use crate::search::{self, Wish};

pub const MESSAGE: [u8; 32] = [0xa7; 32];
pub const PARAMETER: Word = [0x0123_4567_89ab_cdef, 0x0f1e_2d3c_4b5a_6978];

type State = [u64; LANES];
type Edit = Box<dyn Fn(&Row, u64) -> u64>;
type Lie = Box<dyn Fn(State) -> State>;

pub struct Forger {
    pub row: Row,
    edits: Vec<(Cell, Edit)>,
    lies: Vec<(usize, Lie)>,
}

/// What a test can change before the forger goes on.
pub enum Stage<'a> {
    Start,
    Digest(Layer, &'a mut Wish),
    /// The digits, and each step's chain and position. There must be [`STEPS`] of those afterwards.
    Chains(Layer, &'a mut [u8; CHAINS], &'a mut Vec<(usize, usize)>),
    Leaf(Layer, &'a mut [Word; CHAINS]),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Digests {
    Searched,
    /// A false output stands in for each search, which any forger could make.
    MadeUp,
}

pub struct Made {
    pub row: Row,
    pub key: Key,
    /// What native verification is given.
    pub signature: Vec<u8>,
}

pub fn sign(at: u32, digests: Digests, meddle: &mut dyn FnMut(&mut Forger, Stage<'_>)) -> Made {
    let row = Row::new(TableId::Signature, 0);
    let mut forger = Forger { row, edits: Vec::new(), lies: Vec::new() };
    meddle(&mut forger, Stage::Start);
    let (zero, message) = (F::new(0), lanes(&MESSAGE).map(F::new));
    let task = Signed { row: zero, slot: F::new(at.into()), message, next: zero };
    fill::head(&mut forger, &task, PARAMETER);

    let (mut signature, mut random) = (at.to_le_bytes().to_vec(), fastrand::Rng::with_seed(2));
    for layer in LAYERS {
        let mut wish = Wish::CODEWORD;
        meddle(&mut forger, Stage::Digest(layer, &mut wish));
        let rho = forger.rho(layer, wish, digests);
        let mut digits = search::digits(fill::digest(&mut forger, layer, rho));
        let mut steps = fill::steps(&digits);
        meddle(&mut forger, Stage::Chains(layer, &mut digits, &mut steps));

        let mut word = |_| [random.u64(..), random.u64(..)];
        let (values, siblings): ([_; CHAINS], [_; HEIGHT]) = (from_fn(&mut word), from_fn(word));
        let steps: [_; STEPS] = steps.try_into().expect("the test fills every step");
        let mut ends = fill::chains(&mut forger, layer, &digits, values, &steps);
        meddle(&mut forger, Stage::Leaf(layer, &mut ends));
        let leaf = fill::leaf(&mut forger, layer, &ends);
        fill::path(&mut forger, layer, leaf, &siblings);
        signature.extend(
            [rho].iter().chain(&values).chain(&siblings).flat_map(|word| bytes::<16>(word)),
        );
    }
    forger.hash(MEMBER_SLOT);
    let [root, par] = [columns(Layer::Top).root, COLUMNS.parameter].map(|cells| forger.word(cells));
    Made { row: forger.row, key: Key { root: bytes(&root), par: bytes(&par) }, signature }
}

/// A key that nobody signs for.
pub fn stranger(number: u8) -> Key {
    Key { root: [number; 16], par: bytes(&PARAMETER) }
}

impl Stage<'_> {
    pub const fn layer(&self) -> Option<Layer> {
        match *self {
            Self::Start => None,
            Self::Digest(layer, _) | Self::Chains(layer, ..) | Self::Leaf(layer, _) => Some(layer),
        }
    }
}

impl Forger {
    /// When `cell` is set, it gets what `edit` makes of the row so far and the honest value.
    pub fn edit(&mut self, cell: Cell, edit: impl Fn(&Row, u64) -> u64 + 'static) {
        self.edits.push((cell, Box::new(edit)));
    }

    pub fn nudge(&mut self, cell: Cell) {
        self.edit(cell, |_, value| value ^ 1);
    }

    /// When the cells `to` are set, they get what `from` hold.
    pub fn copy(&mut self, from: [Cell; WORD], to: [Cell; WORD]) {
        from.into_iter().zip(to).for_each(|(from, to)| self.edit(to, move |row, _| row.get(from)));
    }

    /// The outputs of `slot` are what `lie` makes of its inputs.
    pub fn lie(&mut self, slot: usize, lie: impl Fn(State) -> State + 'static) {
        self.lies.push((slot, Box::new(lie)));
    }

    /// The outputs of `slot` are those of inputs that have `change` added to one lane.
    pub fn twist(&mut self, slot: usize, lane: usize, change: u64) {
        self.lie(slot, move |mut inputs| {
            inputs[lane] ^= change;
            permute(inputs)
        });
    }

    pub fn word(&self, cells: [Cell; WORD]) -> Word {
        cells.map(|cell| self.get(cell))
    }

    fn rho(&mut self, layer: Layer, wish: Wish, digests: Digests) -> Word {
        let slot = slot(layer, DIGEST_SLOT);
        if digests == Digests::MadeUp {
            let digest = wish.made_up();
            self.lie(slot, move |_| from_fn(|lane| digest[lane % WORD]));
            return Word::default();
        }
        let payload = if layer == Layer::Bottom { DIGEST } else { WORD };
        search::rho(&self.row.inputs(slot)[..PREFIX_LANES + payload], wish)
    }
}

impl Sheet for Forger {
    fn get(&self, cell: Cell) -> u64 {
        self.row.get(cell)
    }

    fn set(&mut self, cell: Cell, value: u64) {
        let edits = self.edits.iter().filter(|(edited, _)| *edited == cell);
        let value = edits.fold(value, |value, (_, edit)| edit(&self.row, value));
        self.row.set(cell, value);
    }

    fn hash(&mut self, slot: usize) -> State {
        let Some((_, lie)) = self.lies.iter().find(|(lied, _)| *lied == slot) else {
            return self.row.hash(slot);
        };
        let outputs = lie(self.row.inputs(slot));
        self.row.set_outputs(slot, outputs);
        outputs
    }
}
