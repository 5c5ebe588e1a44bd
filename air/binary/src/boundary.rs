//! The statement as messages on the buses. This is all that ties the tables to it.
//!
//! The verifier gives every row its task. A row of the signature table gets a slot and a message,
//! and a row of the roster table a node above some signer. The rings of [`Port`]s then join each
//! signer's leaf to its parent, each node to its parent, and the top node to the committee's root.
//!
//! # Soundness
//! The prover chooses no part of this, so no fact can support itself. A row of padding has a task
//! too, but each of its ports is a ring by itself, so nothing rests on it.

use hq_columns::Columns;
use hq_statement::Statement;
use hq_suites::keccak::sponge::lanes;
use hq_suites::roster;

use crate::bus::{Bus, Opened, Port, Side, Signed, Wire};
use crate::form::F;
use crate::sponge::DIGEST;

#[derive(Clone, Debug)]
pub struct Boundary {
    root: [u64; DIGEST],
    /// The slot and the message of each of the statement's signers.
    votes: Vec<(u32, [u64; DIGEST])>,
    /// The depth and the index of each node above a signer, from the deepest up.
    nodes: Vec<(usize, u32)>,
    /// By a port's number, that of the next in its ring.
    rings: Vec<usize>,
}

impl Boundary {
    /// `None` for a statement without a signer.
    pub fn new(statement: &Statement) -> Option<Self> {
        let votes: Vec<_> = (statement.signers())
            .map(|(claim, _)| (claim.slot, lanes(claim.message.as_bytes())))
            .collect();
        votes.first()?;
        let mut boundary =
            Self { root: lanes(&statement.root), votes, nodes: Vec::new(), rings: Vec::new() };

        // The ports that hold a node of one level, each with that node's index.
        let mut level: Vec<_> = (statement.signers().enumerate())
            .map(|(row, (_, member))| (member, Port::Member.number(row)))
            .collect();
        level.sort_unstable();
        for depth in (0..roster::depth(statement.members as usize)).rev() {
            let families = level.chunk_by(|a, b| a.0 / 2 == b.0 / 2);
            level = families.map(|children| boundary.open(depth, children)).collect();
        }
        level.into_iter().for_each(|(_, port)| boundary.join(Port::Root.number(0), port));
        Some(boundary)
    }

    /// The rows that each table needs.
    pub const fn rows(&self) -> [usize; 2] {
        [self.votes.len(), self.nodes.len()]
    }

    /// Which of the statement's signers a row of the signature table is for. Padding repeats the first.
    pub const fn signer(&self, row: usize) -> usize {
        if row < self.votes.len() { row } else { 0 }
    }

    /// The task of a row of the signature table.
    pub fn signed(&self, row: usize) -> Signed<F> {
        let (slot, message) = self.votes[self.signer(row)];
        let (slot, message) = (F::new(slot.into()), message.map(F::new));
        Signed { row: lane(row), slot, message, next: self.next(Port::Member, row) }
    }

    /// The depth and the index of the node in a row of the roster table. `None` in padding.
    pub fn node(&self, row: usize) -> Option<(usize, u32)> {
        self.nodes.get(row).copied()
    }

    /// The task of a row of the roster table.
    pub fn opened(&self, row: usize) -> Opened<F> {
        let (depth, index) = self.node(row).unwrap_or_default();
        let next = Port::OF_NODE.map(|port| self.next(port, row));
        Opened { row: lane(row), depth: lane(depth), index: F::new(index.into()), next }
    }

    /// Hands `send` each of the verifier's messages to tables of these heights.
    pub fn messages(&self, heights: [usize; 2], send: &mut dyn FnMut(Side, Bus, &[F])) {
        let ([signatures, nodes], digest) = (heights, self.root.map(F::new));
        assert!(self.votes.len() <= signatures && self.nodes.len() <= nodes, "a task has no row");
        let root = [lane(Port::Root.number(0)), self.next(Port::Root, 0)];
        // Else the forger opens a tree of its own.
        for (side, port) in Side::ALL.into_iter().zip(root) {
            send(side, Bus::Wire, Wire { port, digest }.cells());
        }
        // Else a row has any slot, message, place or ring.
        (0..signatures).for_each(|row| send(Side::Requires, Bus::Signed, self.signed(row).cells()));
        (0..nodes).for_each(|row| send(Side::Requires, Bus::Opened, self.opened(row).cells()));
    }

    /// Gives the parent of `children` the next row. Returns its index and its port.
    fn open(&mut self, depth: usize, children: &[(u32, usize)]) -> (u32, usize) {
        let (row, index) = (self.nodes.len(), children[0].0 / 2);
        self.nodes.push((depth, index));
        for &(child, port) in children {
            self.join([Port::Left, Port::Right][child as usize % 2].number(row), port);
        }
        (index, Port::Node.number(row))
    }

    /// Puts `single`, which is still a ring by itself, next after `other`.
    fn join(&mut self, other: usize, single: usize) {
        self.rings.extend(self.rings.len()..=other.max(single));
        self.rings.swap(other, single);
    }

    fn next(&self, port: Port, row: usize) -> F {
        let number = port.number(row);
        lane(self.rings.get(number).copied().unwrap_or(number))
    }
}

const fn lane(number: usize) -> F {
    F::new(number as u64)
}
