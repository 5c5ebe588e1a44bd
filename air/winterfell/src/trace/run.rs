//! The rows of one signature: its run, then its chains. Each row is made from the one before.

use hq_suites::goldilocks::bpqs::{self, Address, XMSS_NAME};
use hq_suites::goldilocks::encoding::{CHAIN_END, STEPS};
use hq_suites::goldilocks::roster::LEAF_TAG;
use hq_suites::goldilocks::tweak::POSITION_STRIDE;
use hq_suites::goldilocks::wots::{CAPACITY, LEAF_BLOCKS};
use hq_suites::goldilocks::{DIGEST_LEN, PAR_LEN, Par, concat, wots, xmss};
use winter_math::FieldElement;

use crate::permutation::CONSTANTS;
use crate::public::Approval;
use crate::row::{TWEAK, number};
use crate::{Base, Columns, Place, Row, RowKind, import};

type Digest = [Base; DIGEST_LEN];
type Flag = fn(&mut RowKind<Base>) -> &mut Base;

const ONE_TIME_ROWS: usize = 1 + LEAF_BLOCKS + STEPS;

#[derive(Clone, Debug)]
pub enum Signature {
    Xmss(Box<xmss::Signature>),
    Bpqs(Vec<bpqs::Step>),
}

/// A signature, and the parameter of its member's key.
#[derive(Clone, Debug)]
pub struct Witness {
    pub par: Par,
    pub signature: Signature,
}

impl Witness {
    pub fn rows(&self) -> usize {
        let of_step = |step: &bpqs::Step| match step {
            bpqs::Step::Join { .. } => ONE_TIME_ROWS + 1,
            bpqs::Step::Last { .. } | bpqs::Step::Certify { .. } => ONE_TIME_ROWS,
            bpqs::Step::Xmss { .. } => ONE_TIME_ROWS + xmss::HEIGHT + 1,
            bpqs::Step::Climb { .. } | bpqs::Step::Pair { .. } => 1,
        };
        1 + match &self.signature {
            Signature::Xmss(_) => ONE_TIME_ROWS + xmss::HEIGHT,
            Signature::Bpqs(steps) => steps.iter().map(of_step).sum(),
        }
    }
}

pub struct Run<'a> {
    /// The last row of the run, or the next one while it is set up.
    row: Row<Base>,
    rows: Vec<Row<Base>>,
    chains: Vec<Row<Base>>,
    edit: &'a mut dyn FnMut(&mut Row<Base>),
}

impl<'a> Run<'a> {
    /// `edit` sees each row before it is hashed, and later rows follow from what it leaves.
    pub fn of(
        vote: &Approval,
        depth: Base,
        witness: &Witness,
        edit: &'a mut dyn FnMut(&mut Row<Base>),
    ) -> Vec<Row<Base>> {
        let par = import(&witness.par);
        let row = Row { message: vote.message, slot: vote.slot, par, ..Row::zeroed() };
        let rows = Vec::with_capacity(witness.rows());
        let mut run = Self { row, rows, chains: Vec::new(), edit };
        match &witness.signature {
            Signature::Xmss(signature) => run.xmss(signature),
            Signature::Bpqs(steps) => steps.iter().for_each(|step| run.bpqs(step, par)),
        }
        let kind = Base::ONE - run.row.is.tree_top;
        let root = run.begin(|is| &mut is.seat);
        (run.row.depth, run.row.index) = (depth, vote.member);
        run.push(&[&[LEAF_TAG.into(), kind], &root, &{ run.row.par }]);
        run.rows.append(&mut run.chains);
        run.rows
    }

    fn xmss(&mut self, signature: &xmss::Signature) {
        self.row.xmss = Base::ONE;
        self.sign(&signature.wots);
        self.row.index = self.row.slot;
        for (level, sibling) in signature.path.iter().enumerate() {
            let top = level == xmss::HEIGHT - 1;
            let node = self.begin(if top { |is| &mut is.tree_top } else { |is| &mut is.tree });
            let index = self.row.index.as_int();
            (self.row.count, self.row.index) = (bits(level as u64), Base::new(index / 2));
            self.turn(index % 2, &node, &import(sibling));
        }
    }

    fn bpqs(&mut self, step: &bpqs::Step, outer: [Base; PAR_LEN]) {
        match step {
            bpqs::Step::Join { at, wots, next } => {
                self.row.at = place(*at);
                self.sign(wots);
                let leaf = self.begin(|is| &mut is.join);
                self.push_tweaked(&[&leaf, &import(next)]);
            }
            bpqs::Step::Last { at, wots } => {
                self.row.at = place(*at);
                self.sign(wots);
            }
            bpqs::Step::Xmss { at, key, signature } => {
                self.row.par = import(&key.par);
                self.xmss(signature);
                let (inner, root) = (self.row.par, self.begin(|is| &mut is.foreign));
                (self.row.at, self.row.par) = (place(*at), outer);
                self.push_tweaked(&[&root, &inner, &[XMSS_NAME.into()]]);
            }
            bpqs::Step::Climb { at, leaf } => {
                let node = self.begin(|is| &mut is.climb);
                (self.row.bits, self.row.at) = (bits(self.row.at.position.as_int()), place(*at));
                self.push_tweaked(&[&import(leaf), &node]);
            }
            bpqs::Step::Certify { at, wots } => {
                let node = self.begin(|is| &mut is.certify);
                (self.row.at, self.row.xmss, self.row.fallback) =
                    (place(*at), Base::ZERO, Base::ONE);
                self.push_tweaked(&[&node, &[Base::ZERO], &import(&wots.rho)]);
                self.leaf(wots);
            }
            bpqs::Step::Pair { side, other } => {
                let node = self.begin(|is| &mut is.pair);
                self.turn(u64::from(*side != 1), &node, &import(other));
            }
        }
    }

    fn sign(&mut self, signature: &wots::Signature) {
        self.begin(|is| &mut is.sign);
        let (message, suffix) = (self.row.message, self.row.expected_suffix());
        self.push_tweaked(&[&message, &import(&signature.rho), &[suffix]]);
        self.leaf(signature);
    }

    /// The sponge's rows, after the row of the message hash.
    fn leaf(&mut self, signature: &wots::Signature) {
        let [first, second, third, _] = self.row.hash.compressed();
        (self.row.rest, self.row.sum) = ([first, second, third], Base::ZERO);
        let (mut capacity, mut values) = (CONSTANTS.capacity, signature.values.iter());
        for block in 0..LEAF_BLOCKS {
            self.begin(match block {
                0 => |is| &mut is.leaf_first,
                _ if block < LEAF_BLOCKS - 1 => |is| &mut is.leaf,
                _ => |is| &mut is.leaf_last,
            });
            let row = &mut self.row;
            (row.count, row.bits) = (bits(block as u64), bits(row.rest[0].as_int()));
            (row.needs, row.end_tweak) = (row.expected_needs(), row.expected_end_tweak());
            let mut halves = [concat(&[&row.par, &[row.leaf_tweak()]]), Digest::default()];
            let holds = row.is.holds_ends();
            for side in (0..2).filter(|&side| holds[side] == Base::ONE) {
                let value = values.next().expect("a value for each chain");
                halves[side] = self.chain(side, import(value));
            }
            self.push(&[&capacity, &halves[0], &halves[1]]);
            let row = &mut self.row;
            capacity.copy_from_slice(&row.hash.output()[..CAPACITY]);
            let [rest, second, third] = row.rest;
            row.sum = row.sum_after();
            row.rest = match block % 8 {
                7 => [second, third, third],
                _ => [Base::new(rest.as_int() >> 8), second, third],
            };
        }
    }

    /// Hashes `value` to the end of the chain on one side of the block being set up.
    fn chain(&mut self, side: usize, mut value: Digest) -> Digest {
        let steps = CHAIN_END as u32 - number(self.row.digit_bits()[side]).as_int() as u32;
        let mut row = Row { is: blank(), needs: [Base::ZERO; 2], ..self.row };
        let mut tweak = self.row.end_tweaks()[side] - Base::from(steps * POSITION_STRIDE);
        for step in 1..=steps {
            (row.is.chain, row.is.chain_end) = ((step < steps).into(), (step == steps).into());
            row.hash.input = concat(&[&row.par, &[tweak + POSITION_STRIDE.into()], &value]);
            (self.edit)(&mut row);
            row.hash.fill();
            self.chains.push(row);
            (value, tweak) = (row.hash.compressed(), row.hash.input[TWEAK]);
            row.steps += Base::ONE;
        }
        value
    }

    /// Starts the next row, and returns what the last one yielded.
    fn begin(&mut self, flag: Flag) -> Digest {
        let digest = self.row.digest();
        (self.row.is, self.row.needs) = (blank(), [Base::ZERO; 2]);
        *flag(&mut self.row.is) = Base::ONE;
        digest
    }

    fn turn(&mut self, direction: u64, node: &Digest, sibling: &Digest) {
        self.row.bits = bits(direction);
        self.push_tweaked(&if direction == 0 {
            [&node[..], sibling]
        } else {
            [&sibling[..], node]
        });
    }

    fn push_tweaked(&mut self, parts: &[&[Base]]) {
        let (par, tweak) = (self.row.par, [self.row.expected_tweak()]);
        self.push(&[&[&par[..], &tweak], parts].concat());
    }

    fn push(&mut self, parts: &[&[Base]]) {
        self.row.hash.input = concat(parts);
        (self.edit)(&mut self.row);
        self.row.hash.fill();
        self.rows.push(self.row);
    }
}

fn blank() -> RowKind<Base> {
    *RowKind::view(&[Base::ZERO; RowKind::<Base>::WIDTH])
}

fn bits<const N: usize>(value: u64) -> [Base; N] {
    std::array::from_fn(|at| Base::from(value >> at & 1 == 1))
}

fn place(at: Address) -> Place<Base> {
    Place { side: at.side.into(), block: at.block.into(), position: at.position.into() }
}
