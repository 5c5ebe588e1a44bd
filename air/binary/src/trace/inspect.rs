//! For tests: what a verifier would object to in a trace, found with no proof.

use std::collections::{BTreeMap, BTreeSet};

use super::{Row, Trace, permute};
use crate::bus::{Bus, Side};
use crate::form::F;
use crate::sponge::LANES;
use crate::table::Message;

/// In the order in which the verifier finds them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Objection {
    /// Some fact is not provided as often as it is required.
    Bus(Bus),
    /// Some row breaks the product with this index in its table.
    Product { index: usize, name: &'static str },
    /// Some row's outputs in this slot are not the permutation of its inputs.
    Hash { slot: usize },
}

/// By how many times each fact is more often provided than required. No entry is 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sent(BTreeMap<(Bus, Vec<u64>), i64>);

impl Sent {
    /// Each fact that does not balance, with its excess.
    pub fn unbalanced(&self) -> impl Iterator<Item = (Bus, &[u64], i64)> {
        self.0.iter().map(|((bus, fields), &excess)| (*bus, &fields[..], excess))
    }

    fn add_message(&mut self, side: Side, message: &Message, row: &Row) {
        self.add(side, message.bus, message.forms[1..].iter().map(|field| field.of(&row.cells)));
    }

    fn add(&mut self, side: Side, bus: Bus, fields: impl Iterator<Item = F>) {
        let fact = (bus, fields.map(F::to_bits).collect());
        let change = if side == Side::Provides { 1 } else { -1 };
        let excess = self.0.remove(&fact).unwrap_or(0) + change;
        if excess != 0 {
            self.0.insert(fact, excess);
        }
    }
}

impl Row {
    pub fn broken_products(&self) -> impl Iterator<Item = Objection> {
        self.table.products.iter().enumerate().filter_map(|(index, product)| {
            let [a, b, c] = product.forms.each_ref().map(|form| form.of(&self.cells));
            (a * b != c).then_some(Objection::Product { index, name: product.name })
        })
    }

    pub fn false_hashes(&self) -> impl Iterator<Item = Objection> {
        let outputs = self.cells[self.table.outputs()].as_chunks::<LANES>().0.iter().enumerate();
        outputs
            .filter(|(slot, outputs)| outputs.map(F::to_bits) != permute(self.inputs(*slot)))
            .map(|(slot, _)| Objection::Hash { slot })
    }

    pub fn send(&self, sent: &mut Sent) {
        for side in Side::ALL {
            self.table.messages(side).iter().for_each(|one| sent.add_message(side, one, self));
        }
    }
}

impl Trace {
    /// The messages of the verifier, and of every row.
    pub fn sent(&self) -> Sent {
        let mut sent = Sent::default();
        self.boundary.messages(self.layout().heights, &mut |side, bus, fields| {
            sent.add(side, bus, fields.iter().copied());
        });
        self.rows.iter().flatten().for_each(|row| row.send(&mut sent));
        sent
    }

    pub fn objections(&self) -> BTreeSet<Objection> {
        let rows = self.rows.iter().flatten();
        let of_rows = rows.flat_map(|row| row.broken_products().chain(row.false_hashes()));
        of_rows.chain(self.sent().unbalanced().map(|(bus, ..)| Objection::Bus(bus))).collect()
    }
}
