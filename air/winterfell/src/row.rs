//! The columns of a row, and the values that follow from them.

use std::ops::Range;

use hq_columns::columns;
use hq_suites::goldilocks::bpqs::{BLOCK_STRIDE, Domain, POSITION_STRIDE};
use hq_suites::goldilocks::encoding::CHAIN_END;
use hq_suites::goldilocks::tweak::{self, CHAIN_STRIDE};
use hq_suites::goldilocks::wots::CAPACITY;
use hq_suites::goldilocks::{DIGEST_LEN, MESSAGE_LEN, PAR_LEN};

use super::permutation::Permutation;
use super::{Base, Element};

columns! {
    pub struct Row<T> {
        pub is: RowKind<T>,
        pub message: [T; MESSAGE_LEN],
        pub slot: T,
        pub par: [T; PAR_LEN],
        /// The address of the BPQS one-time key or node.
        pub at: Place<T>,
        /// Whether the one-time key is an XMSS tree's.
        pub xmss: T,
        /// Whether it is a BPQS fallback key.
        pub fallback: T,
        /// The sponge's block or the tree's level, in bits.
        pub count: [T; 5],
        /// A byte of the message hash; a direction; or the position that a climb comes from.
        pub bits: [T; 8],
        /// What is left of the message hash, this row's byte included.
        pub rest: [T; 3],
        /// Of the digits in earlier blocks.
        pub sum: T,
        /// The tweak of the last hash on the chain that ends in the block's right half.
        pub end_tweak: T,
        /// Whether each half of the block must come from a chain.
        pub needs: [T; 2],
        /// The rows of this chain before this one.
        pub steps: T,
        /// Below the committee's root.
        pub depth: T,
        /// Of the node that the row yields, in its level of an XMSS tree or the committee's.
        pub index: T,
        /// How many rows require each child of a committee node.
        pub shares: [T; 2],
        pub hash: Permutation<T>,
    }

    /// What a row hashes. Exactly one is 1.
    pub struct RowKind<T> {
        pub idle: T,
        /// A step of a chain that goes on in the next row.
        pub chain: T,
        pub chain_end: T,
        /// The hash of a user's message, which starts a run.
        pub sign: T,
        /// The hash of the node before it, for a fallback key to sign.
        pub certify: T,
        pub leaf_first: T,
        pub leaf: T,
        pub leaf_last: T,
        pub tree: T,
        pub tree_top: T,
        /// A BPQS node from the leaf that signed.
        pub join: T,
        /// A BPQS node from an XMSS key.
        pub foreign: T,
        /// A BPQS node from the one after it.
        pub climb: T,
        /// A combined key from one of its sides.
        pub pair: T,
        /// The committee's leaf for a key, which ends a run.
        pub seat: T,
        /// An inner node of the committee's tree.
        pub roster: T,
    }

    pub struct Place<T> {
        pub side: T,
        pub block: T,
        pub position: T,
    }
}

pub const IDLE_COLUMN: usize = std::mem::offset_of!(Row<Base>, is.idle) / size_of::<Base>();

/// Where a hash under a key takes its tweak. The parameter comes before it.
pub const TWEAK: usize = PAR_LEN;
/// Where it takes a chain's value or a left child.
pub const LEFT: Range<usize> = 4..8;
pub const RIGHT: Range<usize> = 8..12;
pub const MESSAGE: Range<usize> = 4..4 + MESSAGE_LEN;
/// Where the message hash takes a BPQS signature's slot.
pub const SUFFIX: usize = 13;
/// The two digests of a sponge block.
pub const HALVES: [Range<usize>; 2] = [8..12, 12..16];
pub const SEAT_ROOT: Range<usize> = 2..6;
pub const SEAT_PAR: Range<usize> = 6..9;
pub const ROSTER_CHILDREN: [Range<usize>; 2] = [3..7, 7..11];

/// The integer with these bits, lowest first.
#[inline(always)]
pub fn number<E: Element>(bits: &[E]) -> E {
    bits.iter().rfold(E::ZERO, |sum, &bit| sum + sum + bit)
}

impl<E: Element> RowKind<E> {
    pub fn encodes(&self) -> E {
        self.sign + self.certify
    }

    pub fn absorbs(&self) -> E {
        self.leaf_first + self.leaf + self.leaf_last
    }

    pub fn in_tree(&self) -> E {
        self.tree + self.tree_top
    }

    pub fn in_chain(&self) -> E {
        self.chain + self.chain_end
    }

    /// Whether the row hashes two digests under a key.
    pub fn joins_two(&self) -> E {
        self.in_tree() + self.join + self.foreign + self.climb + self.pair
    }

    /// Whether each half of a sponge block is a chain's end, and not the header or padding.
    pub fn holds_ends(&self) -> [E; 2] {
        [self.leaf + self.leaf_last, self.leaf_first + self.leaf]
    }
}

impl<E: Element> Row<E> {
    /// What the row hands to the next one of its run.
    pub fn digest(&self) -> [E; DIGEST_LEN] {
        let (compressed, squeezed) = (self.hash.compressed(), &self.hash.output()[CAPACITY..]);
        std::array::from_fn(|i| compressed[i] + self.is.leaf_last * (squeezed[i] - compressed[i]))
    }

    /// The bits of the two digits in this row's byte.
    pub fn digit_bits(&self) -> [&[E]; 2] {
        [&self.bits[0..3], &self.bits[4..7]]
    }

    /// The sum of the digits up to and with this block's.
    pub fn sum_after(&self) -> E {
        let ([left, right], holds) = (self.digit_bits().map(number), self.is.holds_ends());
        self.sum + holds[0] * left + holds[1] * right
    }

    /// A chain whose digit is 7 has no rows: the signature gives its end.
    pub fn expected_needs(&self) -> [E; 2] {
        let (bits, holds) = (self.digit_bits(), self.is.holds_ends());
        [0, 1].map(|i| holds[i] * (E::ONE - bits[i][0] * bits[i][1] * bits[i][2]))
    }

    /// The tweak that a hash under a key must have. A chain's is checked on the bus.
    pub fn expected_tweak(&self) -> E {
        let (is, level) = (&self.is, number(&self.count) + E::ONE);
        let message = self.one_time(self.slot.times(1 << 8) + E::of(2), Domain::MessageHash);
        is.encodes() * message
            + is.in_tree() * (level.times(1 << 40) + self.index.times(1 << 8) + E::ONE)
            + (is.join + is.climb) * self.address(Domain::Node)
            + is.foreign * self.address(Domain::Foreign)
            + is.pair.times(Domain::Pair as u64)
    }

    pub fn expected_suffix(&self) -> E {
        self.is.sign * (E::ONE - self.xmss) * self.slot
    }

    pub fn leaf_tweak(&self) -> E {
        self.one_time(self.slot.times(1 << 8) + E::ONE, Domain::MessageLeaf)
    }

    /// Block `count` holds the ends of chains 2 `count` − 1 and 2 `count`.
    pub fn expected_end_tweak(&self) -> E {
        self.one_time(self.slot.times(tweak::chain_base(1)), Domain::MessageChain)
            + number(&self.count).times(2 * u64::from(CHAIN_STRIDE))
            + E::of(CHAIN_END as u64 * u64::from(tweak::POSITION_STRIDE))
    }

    /// The tweaks of the last hashes on the block's two chains.
    pub fn end_tweaks(&self) -> [E; 2] {
        [self.end_tweak - E::of(CHAIN_STRIDE.into()), self.end_tweak]
    }

    /// An XMSS key's tweak, or else the BPQS key's in `domain` or its twin for fallback keys.
    fn one_time(&self, of_xmss: E, domain: Domain) -> E {
        const TWIN: u64 = Domain::CertificateHash as u64 - Domain::MessageHash as u64;
        let of_bpqs = self.address(domain) + self.fallback.times(TWIN);
        of_bpqs + self.xmss * (of_xmss - of_bpqs)
    }

    fn address(&self, domain: Domain) -> E {
        let Place { side, block, position } = self.at;
        E::of(domain as u64)
            + side
            + position.times(POSITION_STRIDE.into())
            + block.times(BLOCK_STRIDE)
    }
}
