//! The rows of one run: one for each line, and the child table's row that ends it.

use hq_columns::Columns;
use hq_suites::koala::{DIGEST_LEN, F, concat};
use p3_field::{Field, PrimeCharacteristicRing, PrimeField32};

use super::{Fork, Rows, Run};
use crate::bus::Prefix;
use crate::merge::line::{Kind, Line};
use crate::merge::program::{Op, Program, Text};
use crate::merge::sponge::{Duplex, RATE, Source};
use crate::merge::{arithmetic, child, constant, draw, leaf, link, query};
use crate::trace::bits;

impl Run<'_> {
    /// The run's wires start at `start`. Its child has so many `records`, and these `forks` in each
    /// of its trees.
    pub fn rows(&self, start: usize, records: usize, forks: &[Vec<Fork>]) -> Rows {
        let (mut rows, uses) = (Rows::default(), self.uses());
        let mut digest = [F::ZERO; DIGEST_LEN];
        for (text, input, after) in self.program.hashed() {
            let at = F::from_usize(start + text.at);
            let line = Line { active: F::ONE, at, before: digest, after };
            rows.link.push(link::Call { input, uses: F::ONE });
            rows.push_line(line, &text, &uses[text.at..][..text.kind.wires()]);
            digest = after;
        }
        self.fill_values(&mut rows, start);
        self.push_branches(&mut rows, forks);

        let end = self.wires.len();
        let statement =
            Prefix { length: F::from_usize(records), digest: self.digest_at([end - 2, end - 1]) };
        let end = F::from_usize(start + end);
        rows.child.push(child::Row { active: F::ONE, end, program: digest, statement });
        rows
    }

    /// How often each wire is read.
    fn uses(&self) -> Vec<F> {
        let (program, mut uses) = (self.program, F::zero_vec(self.wires.len()));
        uses[self.wires.len() - 2..].fill(F::ONE);
        let mut read = |first, count| {
            uses[program.address(first)..][..count].iter_mut().for_each(|uses| *uses += F::ONE);
        };
        for (_, op) in &program.ops {
            match *op {
                Op::Constant(_) => {}
                Op::Gate(wires, _) => wires.into_iter().for_each(|wire| read(wire, 1)),
                Op::Permute(ref permute) => {
                    let wires = permute.rate.iter().map(|limb| limb.wire).chain(permute.capacity);
                    wires.for_each(|wire| read(wire, 1));
                }
                Op::Draw { challenge, .. } => read(challenge, 1),
                Op::Query { tree, index } => {
                    let tree = &program.trees[tree];
                    tree.root.into_iter().chain([index]).for_each(|wire| read(wire, 1));
                    read(tree.weights, DIGEST_LEN + tree.links * leaf::RATE);
                }
            }
        }
        uses
    }

    fn fill_values(&self, rows: &mut Rows, start: usize) {
        for (wire, op) in &self.program.ops {
            let (line, place) = Program::place(*wire);
            match *op {
                Op::Constant(_) => {}
                Op::Gate(wires, _) => {
                    rows.arithmetic[line].gates[place].values = wires.map(|wire| self.limbs(wire));
                }
                Op::Permute(ref permute) => {
                    let (row, state) = (&mut rows.sponge[line], self.state(permute));
                    (row.rate, row.capacity) =
                        (concat(&[&state[..RATE]]), concat(&[&state[RATE..]]));
                    for (source, limb) in row.sources.iter_mut().zip(permute.rate) {
                        (source.value, source.taken) =
                            (self.limbs(limb.wire), bits(1 << limb.index));
                    }
                }
                Op::Draw { challenge, bits: width } => {
                    let (row, challenge) = (&mut rows.draw[line], self.limbs(challenge)[0]);
                    let number = challenge.as_canonical_u32();
                    (row.bits, row.kept) = (bits(number), bits((1 << width) - 1));
                    let zeros = draw::HIGH_BITS as u32 - (number >> draw::LOW_BITS).count_ones();
                    row.zeros_inverse = F::from_u32(zeros).try_inverse().unwrap_or_default();
                }
                Op::Query { tree, index } => {
                    let (tree, at) = (&self.program.trees[tree], self.program.address(*wire));
                    let elements = self.leaves.get(line).map_or(&[][..], Vec::as_slice);
                    let digest = self.push_leaf(rows, start, tree, elements);
                    let row = &mut rows.query[line];
                    (row.root, row.index) = (self.digest(tree.root), self.limbs(index)[0]);
                    (row.point, row.sum) = (self.limbs_at(at)[0], self.limbs_at(at + 1));
                    row.digest = digest;
                }
            }
        }
    }
}

impl Rows {
    /// The row of a line, still without the values that it reads.
    fn push_line(&mut self, line: Line<F>, &Text { kind, operands, .. }: &Text, uses: &[F]) {
        match kind {
            Kind::Constant => {
                self.constant.push(constant::Row {
                    line,
                    elements: operands,
                    uses: concat(&[uses]),
                });
            }
            Kind::Arithmetic => {
                let gates = std::array::from_fn(|i| arithmetic::Gate {
                    offsets: concat(&[&operands[3 * i..][..3]]),
                    values: Default::default(),
                    uses: uses[i],
                });
                self.arithmetic.push(arithmetic::Row { line, gates });
            }
            Kind::Sponge => self.sponge.push(Duplex {
                line,
                sources: std::array::from_fn(|i| Source {
                    offset: operands[i],
                    value: Default::default(),
                    taken: Default::default(),
                }),
                rate: Default::default(),
                capacity_offsets: [operands[RATE], operands[RATE + 1]],
                capacity: Default::default(),
                absorbed: operands[RATE + 2],
                uses: concat(&[uses]),
            }),
            Kind::Draw => {
                let (offset, uses) = (operands[0], concat(&[uses]));
                self.draw.push(draw::Row { line, offset, uses, ..draw::padding() });
            }
            Kind::Query => {
                let operands = *Columns::view(&operands[..query::Operands::<F>::WIDTH]);
                self.query.push(query::Row {
                    line,
                    operands,
                    uses: concat(&[uses]),
                    ..Columns::zeroed()
                });
            }
        }
    }
}
