//! One layer of a signature: from its message, through a one-time signature, to its tree's root.
//!
//! # Soundness
//! Each chain provides a [`Link`] at its digit, and its end requires one at position 3. A step
//! requires one at position 0, 1 or 2, and provides the next. Positions only rise, so the bus
//! balances only if each digit is 0 to 3, and its chain has one step at each position from there to
//! 2, and no step is left over. There are [`STEPS`] steps, which fixes the sum of the digits.

use std::array::from_fn;

use hq_columns::{columns, lift};
use hq_suites::keccak::address::{Domain, PREFIX_LANES, address};
use hq_suites::keccak::sponge::{RATE, blocks};
use hq_suites::keccak::{self, CHAIN_END, CHAINS, DIGIT_BITS, HEIGHT, STEPS};

use crate::bus::{Link, Side};
use crate::form::{Cell, Form};
use crate::sponge::{LANES, WORD, last_block};
use crate::table::Table;

pub const DIGITS_PER_LANE: usize = u64::BITS as usize / DIGIT_BITS;
/// The permutations of the leaf's sponge.
pub const BLOCKS: usize = blocks(PREFIX_LANES + CHAINS * WORD);
/// The lanes of chain ends in the last of them.
pub const LAST_LANES: usize = (PREFIX_LANES + CHAINS * WORD) % RATE;

/// A layer's slots, counted from its first.
pub const DIGEST_SLOT: usize = 0;
pub const STEP_SLOTS: usize = DIGEST_SLOT + 1;
pub const BLOCK_SLOTS: usize = STEP_SLOTS + STEPS;
pub const LEVEL_SLOTS: usize = BLOCK_SLOTS + BLOCKS;
pub const SLOTS: usize = LEVEL_SLOTS + HEIGHT;

/// Where an address has its step.
const STEP_SHIFT: u32 = address(Domain::ChainStarts, 1, keccak::Layer::Bottom, 0, 0).ilog2();

columns! {
    pub struct Layer<T> {
        /// Of the one-time key.
        pub key_number: T,
        pub rho: [T; WORD],
        pub starts: [Start<T>; CHAINS],
        /// In any order.
        pub steps: [Step<T>; STEPS],
        /// The chain ends in the first block of the leaf's sponge.
        pub first_block: [T; RATE - PREFIX_LANES],
        /// What each later permutation of the sponge takes: the output before, plus its block.
        pub states: [[T; LANES]; BLOCKS - 1],
        /// Left and right, from the leaf's level up.
        pub children: [[[T; WORD]; 2]; HEIGHT],
        pub root: [T; WORD],
    }

    /// Where the signature reveals a chain.
    pub struct Start<T> {
        pub digit: T,
        pub value: [T; WORD],
    }

    /// One hash of `value`.
    pub struct Step<T> {
        pub chain: T,
        /// The bits of the position that it starts from, lowest first.
        pub position: [T; 2],
        pub value: [T; WORD],
    }
}

/// What a layer takes from the rest of its row.
pub struct Context<'a> {
    pub layer: keccak::Layer,
    pub parameter: [Cell; WORD],
    /// Of the one-time key's number, lowest first.
    pub bits: &'a [Cell],
    pub message: &'a [Cell],
}

/// The number in its row of a layer's slot.
pub const fn slot(layer: keccak::Layer, within: usize) -> usize {
    layer as usize * SLOTS + within
}

impl Layer<Cell> {
    pub fn constrain(&self, table: &mut Table, context: &Context<'_>) {
        // Else the one-time key is not the slot's.
        table.equal("key's number", self.key_number, Form::packed(context.bits.to_vec(), 1));
        self.encoding(table, context);
        self.chains(table, context);
        let leaf = self.leaf(table, context);
        self.path(table, context, leaf);
    }

    fn encoding(&self, table: &mut Table, context: &Context<'_>) {
        let input = context.message.iter().chain(&self.rho).map(|&cell| cell.into());
        let input = context.prefix(Domain::Digest, 0, self.key_number.into()).chain(input);
        let digest: [_; WORD] = table.permute(context.slot(DIGEST_SLOT), last_block(input));
        for (lane, starts) in digest.into_iter().zip(self.starts.chunks(DIGITS_PER_LANE)) {
            // Else the forger picks the digits, or the digest has a spare bit set. The `Link` bus
            // keeps each digit below 4, so that none reaches into another.
            let digits = starts.iter().map(|start| start.digit);
            table.equal("digits", lane, Form::packed(digits, DIGIT_BITS as u32));
        }
    }

    fn chains(&self, table: &mut Table, context: &Context<'_>) {
        for (chain, start) in (0..).zip(&self.starts) {
            // Else a chain starts anywhere, whatever its digit.
            let link = context.link(chain.into(), start.digit.into(), lift(&start.value));
            table.send(Side::Provides, &link);
        }
        for (at, &Step { chain, position: [low, high], value }) in self.steps.iter().enumerate() {
            // Else a step leads from position 3 back to 0, and uses up steps of a larger digit sum.
            table.product("step before the end", [low.into(), high.into(), 0.into()]);
            // Else it leads from any position to some other. With the rule above, both are bits.
            table.bit("step's position", low + high);
            let position = Form::packed([low, high], 1);
            let next = (low + 1) + ((low + high) << 1);
            let input = value.into_iter().chain([chain]).map(Form::from).chain([0.into()]);
            let place = (position.clone() << STEP_SHIFT) + self.key_number;
            let input = last_block(context.prefix(Domain::ChainStep, 0, place).chain(input));
            let result = table.permute(context.slot(STEP_SLOTS + at), input);
            // Else a step hashes any value, or a chain goes on from one that no step gave.
            table.send(Side::Requires, &context.link(chain.into(), position, lift(&value)));
            table.send(Side::Provides, &context.link(chain.into(), next, lift(&result)));
        }
    }

    /// The chain ends have no columns: each is what a block adds to the state.
    fn leaf(&self, table: &mut Table, context: &Context<'_>) -> [Cell; WORD] {
        let mut ends = Vec::from(self.first_block.map(Form::from));
        let mut first = context.prefix(Domain::Leaf, 0, self.key_number.into()).chain(ends.clone());
        let first = from_fn(|_| first.next().unwrap_or_default());
        let mut output: [_; LANES] = table.permute(context.slot(BLOCK_SLOTS), first);
        for (block, state) in (1..).zip(&self.states) {
            let (taken, rest) = match block + 1 {
                BLOCKS => (LAST_LANES, last_block(vec![0.into(); LAST_LANES])),
                _ => (RATE, Default::default()),
            };
            ends.extend((0..taken).map(|lane| state[lane] + output[lane]));
            for (lane, padding) in rest.into_iter().enumerate().skip(taken) {
                // Else the forger picks the state, and with it the leaf.
                table.equal("sponge's state", state[lane], padding + output[lane]);
            }
            output = table.permute(context.slot(BLOCK_SLOTS + block), lift(state));
        }
        for (chain, end) in (0..).zip(ends.as_chunks().0) {
            // Else the leaf has a value that the chain does not reach.
            let link = context.link(chain.into(), (CHAIN_END as u64).into(), end.clone());
            table.send(Side::Requires, &link);
        }
        from_fn(|lane| output[lane])
    }

    fn path(&self, table: &mut Table, context: &Context<'_>, mut node: [Cell; WORD]) {
        for (level, &[left, right]) in self.children.iter().enumerate() {
            for lane in 0..WORD {
                // Else the node from below is not the child that the key's number names.
                let (is_right, gap) = (context.bits[level].into(), left[lane] + right[lane]);
                table.product("turn", [is_right, gap, left[lane] + node[lane]]);
            }
            let index = Form::packed(context.bits[level + 1..].to_vec(), 1);
            let input = context.prefix(Domain::Node, level + 1, index);
            let input = last_block(input.chain(left.into_iter().chain(right).map(Form::from)));
            node = table.permute(context.slot(LEVEL_SLOTS + level), input);
        }
        for (root, node) in self.root.into_iter().zip(node) {
            // Else the path leads anywhere.
            table.equal("root", root, node);
        }
    }
}

impl Context<'_> {
    const fn slot(&self, within: usize) -> usize {
        slot(self.layer, within)
    }

    /// The parameter and the address, of which `rest` has the index and the step.
    fn prefix(
        &self,
        domain: Domain,
        level: usize,
        rest: Form,
    ) -> impl Iterator<Item = Form> + use<> {
        let address = rest + address(domain, 0, self.layer, level, 0);
        self.parameter.map(Form::from).into_iter().chain([address, 0.into()])
    }

    fn link(&self, chain: Form, position: Form, value: [Form; WORD]) -> Link<Form> {
        Link { row: Cell::ROW.into(), layer: (self.layer as u64).into(), chain, position, value }
    }
}
