//! A table as data: what every one of its rows hashes, satisfies and puts on the buses.

use std::array::from_fn;
use std::ops::Range;

use hq_columns::Columns;

use crate::bus::{Bus, Fact, Port, Side, Wire};
use crate::form::{Cell, Form};
use crate::sponge::{DIGEST, LANES};

#[derive(Debug)]
pub struct Table {
    /// How many columns are committed.
    pub width: usize,
    /// The inputs of each *slot*: one use of the permutation in a row.
    pub slots: Vec<[Form; LANES]>,
    pub products: Vec<Product>,
    messages: [Vec<Message>; 2],
}

/// `forms[0] · forms[1] = forms[2]`.
#[derive(Debug)]
pub struct Product {
    pub name: &'static str,
    pub forms: [Form; 3],
}

#[derive(Debug)]
pub struct Message {
    pub bus: Bus,
    /// The bus's number, and then the fact's fields.
    pub forms: Vec<Form>,
}

/// The cells of a table whose columns are those of `R`.
pub fn named<R: Columns<Cell> + Clone>() -> R {
    R::view(&Vec::from_iter((Cell::KNOWN..).take(R::WIDTH).map(Cell::at))).clone()
}

impl Table {
    pub const fn new(width: usize) -> Self {
        Self { width, slots: Vec::new(), products: Vec::new(), messages: [Vec::new(), Vec::new()] }
    }

    /// Where a row has its committed cells.
    pub const fn columns(&self) -> Range<usize> {
        Cell::KNOWN..Cell::KNOWN + self.width
    }

    /// Where a row has its outputs, slot by slot. They are its last cells.
    pub const fn outputs(&self) -> Range<usize> {
        self.columns().end..self.columns().end + LANES * self.slots.len()
    }

    /// The first lanes of a slot's output.
    pub fn output<const N: usize>(&self, slot: usize) -> [Cell; N] {
        const { assert!(N <= LANES) };
        from_fn(|lane| Cell::at(self.outputs().start + LANES * slot + lane))
    }

    pub fn messages(&self, side: Side) -> &[Message] {
        &self.messages[side as usize]
    }

    /// Adds the next slot, whose number the trace knows as `slot`, and returns its first outputs.
    pub fn permute<const N: usize>(&mut self, slot: usize, inputs: [Form; LANES]) -> [Cell; N] {
        assert_eq!(slot, self.slots.len());
        // The layers end at the commitment, so they could not check a hash of an output. Fiat-Shamir
        // needs this too: else uncommitted cells could compute the transcript's own challenges.
        let mut read = inputs.iter().flat_map(Form::terms);
        assert!(read.all(|(cell, _)| cell.index() < self.columns().end));
        self.slots.push(inputs);
        self.output(slot)
    }

    pub fn product(&mut self, name: &'static str, forms: [Form; 3]) {
        self.products.push(Product { name, forms });
    }

    pub fn equal(&mut self, name: &'static str, a: impl Into<Form>, b: impl Into<Form>) {
        self.product(name, [0.into(), 0.into(), a.into() + b]);
    }

    pub fn bit(&mut self, name: &'static str, form: impl Into<Form>) {
        let form = form.into();
        self.product(name, [form.clone(), form.clone(), form]);
    }

    pub fn send<T: Fact<Form>>(&mut self, side: Side, fact: &T) {
        let forms = [&[T::BUS.number().into()], fact.cells()].concat();
        self.messages[side as usize].push(Message { bus: T::BUS, forms });
    }

    /// Holds `digest` equal to that of the port numbered `next`.
    ///
    /// # Soundness
    /// The caller has the verifier fix `next`.
    pub fn wire(&mut self, port: Port, digest: [Cell; DIGEST], next: Cell) {
        let wire = |port| Wire { port, digest: digest.map(Form::from) };
        self.send(Side::Provides, &wire(port.form()));
        self.send(Side::Requires, &wire(next.into()));
    }
}
