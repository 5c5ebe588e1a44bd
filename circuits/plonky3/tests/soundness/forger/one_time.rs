//! A forged one-time signature's rows: its digits, its chains and its leaf.

use std::collections::BTreeMap;
use std::sync::Mutex;

use hq_columns::Columns;
use hq_plonky3_air::bus::SlotAndMessage;
use hq_plonky3_air::chain::ChainStep;
use hq_plonky3_air::records;
use hq_plonky3_air::rounds::SuiteRounds;
use hq_plonky3_air::trace::bits;
use hq_plonky3_air::wots::{REMAINDER_WEIGHTS, Row, trace::decompose};
use hq_soundness::forgery::{Chain, Encoding, Flaw, Leaf, Twist};
use hq_suites::koala::encoding::{self, CHAIN_END, CHAINS, DIVISOR, HASH_LEN, TARGET_SUM};
use hq_suites::koala::tweak::{CHAIN_STRIDE, POSITION_STRIDE};
use hq_suites::koala::wots::{CAPACITY, Context, LEAF_BLOCKS, Signature, leaf_block};
use hq_suites::koala::{Digest, F, Par, WIDE, concat};
use p3_field::{Field, PrimeCharacteristicRing};

use super::Forger;
use crate::cells::signed;

impl Forger<'_> {
    /// Adds the rows, and returns the signature with the leaf that they lead to.
    pub fn one_time(
        &mut self,
        par: Par,
        tweaks: &Context,
        vote: SlotAndMessage<F>,
        in_a_tree: bool,
    ) -> (Signature, Digest) {
        let (xmss, bpqs) = (F::from_bool(in_a_tree), F::from_bool(!in_a_tree));
        let context = records::context(tweaks);
        let mut row = Row { xmss, bpqs, vote, par, context, ..Row::zeroed() };
        self.encode(&mut row, tweaks);
        row.carried = std::array::from_fn(|chain| match &self.forgery.flaw {
            Flaw::Chain(Chain::Carries(carries)) => F::from_i64(carries[chain]),
            _ => F::from_bool(chain as i64 + signed(context.carried) >= CHAINS as i64),
        });
        let values = std::array::from_fn(|_| self.fresh());
        row.ends = std::array::from_fn(|chain| self.chain(&row, chain, values[chain]));
        self.sponge(&mut row);
        self.rows.wots.push(row);
        (Signature { rho: row.rho, values }, row.leaf)
    }

    fn encode(&mut self, row: &mut Row<F>, tweaks: &Context) {
        let Flaw::Encoding(flaw) = self.forgery.flaw else {
            return self.search(row, tweaks, TARGET_SUM as i64, (0, F::ZERO));
        };
        let (target, divisor) = (TARGET_SUM as i64, F::from_u32(DIVISOR));
        match flaw {
            Encoding::Sum(sum) => self.search(row, tweaks, sum, (0, F::ZERO)),
            Encoding::OtherSlot => self.search(row, tweaks, target, (0, F::ZERO)),
            Encoding::Chosen | Encoding::Abort => {
                let digits = [&[7; 8][..], &[4; 30], &[3; 8]].concat();
                row.digit_bits.iter_mut().zip(digits).for_each(|(to, digit)| *to = bits(digit));
                row.remainder_bits[0] = [F::ONE; _];
                row.remainder_bits[0][0] += F::from_bool(matches!(flaw, Encoding::Abort));
            }
            Encoding::Digit { digit, bit, by } => {
                let weight = divisor * F::from_u32(1 << (3 * (digit % 8)));
                // The last two digits are dropped, so they are made to move the element's first.
                let (extra, sum) = match digit {
                    ..CHAINS => (F::from_i64(by), target - by),
                    _ => (-divisor / weight, target),
                };
                self.search(row, tweaks, sum, (digit / 8, -extra * weight));
                row.digit_bits[digit][bit] += extra.div_2exp_u64(bit as u64);
            }
            Encoding::Remainder { element, bit } => {
                self.search(row, tweaks, target, (element, divisor));
                row.remainder_bits[element][bit] -= divisor / F::from_u32(REMAINDER_WEIGHTS[bit]);
            }
        }
    }

    /// Finds a `rho` whose hash, with `shift` added to one element, has digits of this `sum`, and
    /// leaves the chain that a flaw strikes at least three steps.
    fn search(&mut self, row: &mut Row<F>, tweaks: &Context, sum: i64, (at, shift): (usize, F)) {
        let struck = match &self.forgery.flaw {
            Flaw::Chain(Chain::FreeEnd(chain)) => *chain,
            Flaw::Chain(Chain::Carries(carries)) if carries[0] == 0 => CHAINS - 1,
            Flaw::Leaf(Leaf::Swapped { .. }) => 1,
            _ => 0,
        };
        // Most forgeries make the same search, so each goes straight to the batch that ended it.
        static ENDED_AT: Mutex<BTreeMap<String, u32>> = Mutex::new(BTreeMap::new());
        let input = tweaks.message_input(&row.par, &row.vote.message, &row.rho);
        let search = format!("{:?}", (self.suite, self.drawn, input, sum, at, shift, struck));
        self.drawn = ENDED_AT.lock().unwrap().get(&search).copied().unwrap_or(self.drawn);
        loop {
            let batch = self.drawn;
            let rhos: [_; 64] = std::array::from_fn(|_| concat(&[&self.fresh::<1>()]));
            let inputs = rhos.map(|rho| tweaks.message_input(&row.par, &row.vote.message, &rho));
            let hashes = self.hasher.wide.compress_each::<HASH_LEN>(&inputs);
            for (rho, mut hash) in rhos.into_iter().zip(hashes) {
                hash[at] += shift;
                let Some(digits) = encoding::digits(&hash) else { continue };
                let total: i64 = digits.iter().map(|&digit| i64::from(digit)).sum();
                if total == sum && digits[struck] <= 4 && digits[0] <= 4 {
                    ENDED_AT.lock().unwrap().insert(search, batch);
                    row.rho = rho;
                    return decompose(row, &hash);
                }
            }
        }
    }

    /// Adds one chain's steps, and returns its end.
    fn chain(&mut self, row: &Row<F>, chain: usize, mut value: Digest) -> Digest {
        let flaw = match &self.forgery.flaw {
            Flaw::Chain(Chain::FreeEnd(free)) if *free == chain => return value,
            Flaw::Chain(flaw) if chain == 0 => Some(flaw.clone()),
            _ => None,
        };
        let mut steps = plan(row, chain, flaw.as_ref());
        for at in 0..steps.len() {
            let flaw = flaw.as_ref().filter(|_| at + 1 == steps.len());
            steps[at].value = if let Some(Chain::Spliced) = flaw { self.fresh() } else { value };
            let input = steps[at].input();
            value = match flaw {
                Some(&Chain::Round(at)) => {
                    let state = self.bend(&SuiteRounds::of(self.suite).narrow, input, at);
                    std::array::from_fn(|i| state[i] + input[i])
                }
                _ => self.hasher.narrow.compress(&input),
            };
        }
        self.rows.chain.extend(steps);
        value
    }

    fn sponge(&mut self, row: &mut Row<F>) {
        let flaw = if let Flaw::Leaf(flaw) = self.forgery.flaw { Some(flaw) } else { None };
        let (mut state, mut ends): ([F; WIDE], _) = (concat(&[&self.hasher.capacity]), row.ends);
        match flaw {
            Some(Leaf::Capacity) => state = self.fresh(),
            Some(Leaf::Swapped { before_the_sponge }) => {
                ends.swap(0, 1);
                row.ends = if before_the_sponge { ends } else { row.ends };
            }
            _ => {}
        }
        for block in 0..LEAF_BLOCKS {
            let rate = leaf_block(&row.par, &row.context.leaf_tweak, &ends, block);
            state[CAPACITY..].copy_from_slice(&rate);
            match flaw {
                Some(Leaf::Round(at)) if block == 0 => {
                    state = self.bend(&SuiteRounds::of(self.suite).wide, state, at);
                }
                Some(Leaf::FreeBlock(free)) if free == block => state = self.fresh(),
                _ => self.hasher.wide.permute(&mut state),
            }
            if let Some(capacity) = row.capacities.get_mut(block) {
                capacity.copy_from_slice(&state[..CAPACITY]);
            }
        }
        row.leaf = std::array::from_fn(|i| state[CAPACITY + i]);
        if let Some(Leaf::Element(i)) = flaw {
            row.leaf[i] += F::ONE;
        }
    }
}

/// One chain's steps without their values, worked out from its end backwards as the tables do.
fn plan(row: &Row<F>, chain: usize, flaw: Option<&Chain>) -> Vec<ChainStep<F>> {
    let [low, middle, high] = row.digit_bits[chain];
    let digit = signed(low + middle.double() + high.double().double());
    let count = CHAIN_END as i64 - digit - i64::from(matches!(flaw, Some(Chain::Short)));
    let offset = chain as u32 * CHAIN_STRIDE + CHAIN_END as u32 * POSITION_STRIDE;
    let ([low, high], wrap) = (row.context.chain_base, row.context.wrap);
    let tweak = [low + F::from_u32(offset), high + row.carried[chain]];
    let (mut step, mut steps) =
        (ChainStep { par: row.par, tweak, wrap, ..ChainStep::zeroed() }, Vec::new());
    for before in (0..count).rev() {
        match (flaw, steps.len()) {
            (Some(&Chain::Whole(how)), 0) | (Some(&Chain::Earlier(how)), 1) => {
                twist(&mut step, how)
            }
            _ => {}
        }
        let lies = matches!(flaw, Some(Chain::FalseCarry)) && steps.is_empty();
        let inverse = (step.tweak[0] - wrap).try_inverse().filter(|_| !lies);
        step.wrap_distance_inverse = inverse.unwrap_or_default();
        (step.steps_before, step.continues) = (F::from_i64(before), F::from_bool(before > 0));
        steps.insert(0, step);
        step.tweak[0] -= F::from_u32(POSITION_STRIDE);
        step.tweak[1] -= F::from_bool(inverse.is_none());
    }
    match flaw {
        Some(Chain::SkippedFirst) => {
            steps.remove(0);
            steps[0].continues = F::ZERO;
        }
        Some(Chain::SkippedMiddle) => _ = steps.remove(1),
        Some(Chain::Repeated) => {
            steps[1] = ChainStep { steps_before: F::ONE, continues: F::ONE, ..steps[0] }
        }
        _ => {}
    }
    steps
}

fn twist(step: &mut ChainStep<F>, how: Twist) {
    match how {
        Twist::Chain => step.tweak[0] += F::from_u32(CHAIN_STRIDE),
        Twist::Position => step.tweak[0] -= F::from_u32(POSITION_STRIDE),
        Twist::Slot => step.tweak[0] += F::from_u32(1 << 24),
        Twist::HighLimb => step.tweak[1] += F::ONE,
        Twist::Parameter => step.par[4] += F::ONE,
    }
}
