//! Fills a row of the signature table, in steps that a test can also take by itself.

use std::array::from_fn;
use std::sync::LazyLock;

use hq_suites::keccak::address::PREFIX_LANES;
use hq_suites::keccak::sponge::{PAD_FIRST, PAD_LAST, RATE, bytes, lanes};
use hq_suites::keccak::{CHAIN_END, CHAINS, HEIGHT, Keccak, Key, LAYERS, Layer, STEPS, Signature};
use hq_suites::{InvalidSignature, OneTimeHash};

use super::Sheet;
use crate::bus::Signed;
use crate::form::{Cell, F};
use crate::signature::layer::{
    self, BLOCK_SLOTS, DIGEST_SLOT, LEVEL_SLOTS, STEP_SLOTS, Step, slot,
};
use crate::signature::{MEMBER_SLOT, Row};
use crate::sponge::WORD;
use crate::table::named;

pub static COLUMNS: LazyLock<Row<Cell>> = LazyLock::new(named);

pub type Word = [u64; WORD];

pub struct Witness {
    pub key: Key,
    pub signature: Signature,
}

pub fn fill(
    sheet: &mut impl Sheet,
    task: &Signed<F>,
    Witness { key, signature }: &Witness,
) -> Result<(), InvalidSignature> {
    head(sheet, task, lanes(&key.par));
    let mut root = Word::default();
    for (layer, signature) in LAYERS.into_iter().zip(&signature.layers) {
        let digest = digest(sheet, layer, lanes(&signature.wots.rho));
        let digits = Keccak::digits(&bytes(&digest)).ok_or(InvalidSignature::NoCodeword)?;
        let steps: [_; STEPS] = steps(&digits).try_into().or(Err(InvalidSignature::NoCodeword))?;
        let values = signature.wots.values.each_ref().map(|value| lanes(value));
        let ends = chains(sheet, layer, &digits, values, &steps);
        let leaf = leaf(sheet, layer, &ends);
        root = path(sheet, layer, leaf, &signature.path.each_ref().map(|sibling| lanes(sibling)));
    }
    sheet.hash(MEMBER_SLOT);
    (root == lanes(&key.root)).then_some(()).ok_or(InvalidSignature::WrongRoot)
}

/// The cells that follow from the task and the key's parameter.
pub fn head(sheet: &mut impl Sheet, task: &Signed<F>, parameter: Word) {
    let slot = task.slot.to_bits();
    sheet.set_all(&COLUMNS.message, &task.message.map(F::to_bits));
    sheet.set_all(&COLUMNS.parameter, &parameter);
    sheet.set(COLUMNS.next, task.next.to_bits());
    (0..).zip(COLUMNS.bits).for_each(|(at, bit)| sheet.set(bit, slot >> at & 1));
    for layer in LAYERS {
        sheet.set(columns(layer).key_number, slot >> layer.lowest_level());
    }
}

pub fn digest(sheet: &mut impl Sheet, layer: Layer, rho: Word) -> Word {
    sheet.set_all(&columns(layer).rho, &rho);
    sheet.digest(slot(layer, DIGEST_SLOT))
}

/// The chain and the position of each step that `digits` call for.
pub fn steps(digits: &[u8; CHAINS]) -> Vec<(usize, usize)> {
    let of_chain = |chain| (usize::from(digits[chain])..CHAIN_END).map(move |at| (chain, at));
    (0..CHAINS).flat_map(of_chain).collect()
}

/// Takes each chain from its value in `values` through `steps`, and returns the ends.
pub fn chains(
    sheet: &mut impl Sheet,
    layer: Layer,
    digits: &[u8; CHAINS],
    mut values: [Word; CHAINS],
    steps: &[(usize, usize); STEPS],
) -> [Word; CHAINS] {
    for ((start, &digit), value) in columns(layer).starts.iter().zip(digits).zip(&values) {
        sheet.set(start.digit, digit.into());
        sheet.set_all(&start.value, value);
    }
    for (at, &(number, from)) in steps.iter().enumerate() {
        let Step { chain, position, value } = columns(layer).steps[at];
        sheet.set(chain, number as u64);
        sheet.set_all(&position, &[from as u64 & 1, from as u64 >> 1]);
        sheet.set_all(&value, &values[number]);
        values[number] = sheet.digest(slot(layer, STEP_SLOTS + at));
    }
    values
}

pub fn leaf(sheet: &mut impl Sheet, layer: Layer, ends: &[Word; CHAINS]) -> Word {
    let (first, rest) = ends.as_flattened().split_at(RATE - PREFIX_LANES);
    sheet.set_all(&columns(layer).first_block, first);
    let mut state = sheet.hash(slot(layer, BLOCK_SLOTS));
    for (at, (block, cells)) in (1..).zip(rest.chunks(RATE).zip(&columns(layer).states)) {
        state.iter_mut().zip(block).for_each(|(lane, end)| *lane ^= end);
        if block.len() < RATE {
            state[block.len()] ^= PAD_FIRST;
            state[RATE - 1] ^= PAD_LAST;
        }
        sheet.set_all(cells, &state);
        state = sheet.hash(slot(layer, BLOCK_SLOTS + at));
    }
    from_fn(|lane| state[lane])
}

/// Climbs from the leaf `node`, and returns the root.
pub fn path(
    sheet: &mut impl Sheet,
    layer: Layer,
    mut node: Word,
    siblings: &[Word; HEIGHT],
) -> Word {
    for (level, (cells, &sibling)) in columns(layer).children.iter().zip(siblings).enumerate() {
        let is_right = sheet.get(COLUMNS.bits[layer.lowest_level() + level]) == 1;
        let children = if is_right { [sibling, node] } else { [node, sibling] };
        sheet.set_all(cells.as_flattened(), children.as_flattened());
        node = sheet.digest(slot(layer, LEVEL_SLOTS + level));
    }
    sheet.set_all(&columns(layer).root, &node);
    node
}

pub fn columns(layer: Layer) -> &'static layer::Layer<Cell> {
    &COLUMNS.layers[layer as usize]
}
