//! The facts that rows and the verifier exchange. Each sort has a bus of its own.
//!
//! # Soundness
//! The proof shows that the messages provided and the messages required are the same multiset. A
//! message has no count and no flag, so nothing can add up to zero in characteristic 2, and a row
//! of padding is held to every rule.

use hq_columns::{Columns, columns};

use crate::form::{Cell, F, Form};
use crate::sponge::{DIGEST, WORD};

columns! {
    /// A chain of one layer of a signature has `value` at `position`.
    pub struct Link<T> {
        pub row: T,
        pub layer: T,
        pub chain: T,
        pub position: T,
        pub value: [T; WORD],
    }

    /// A [`Port`] holds `digest`.
    pub struct Wire<T> {
        pub port: T,
        pub digest: [T; DIGEST],
    }

    /// This row has a valid signature, by the key whose leaf it wires to the port `next`.
    pub struct Signed<T> {
        pub row: T,
        pub slot: T,
        pub message: [T; DIGEST],
        pub next: T,
    }

    /// This row hashes a node of the committee's tree, and wires [`Port::OF_NODE`] to `next`.
    pub struct Opened<T> {
        pub row: T,
        pub depth: T,
        pub index: T,
        pub next: [T; 3],
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Bus {
    Link = 1,
    Wire,
    Signed,
    Opened,
}

impl Bus {
    /// The fields of the longest fact.
    pub const MAX_FIELDS: usize = Signed::<F>::WIDTH;

    /// Never 0, so that no message is all zeros, as the padding of a stack is.
    pub const fn number(self) -> u64 {
        self as u64
    }
}

/// A struct of cells that travels on one bus.
pub trait Fact<T>: Columns<T> {
    const BUS: Bus;
}

macro_rules! facts {
    ($($name:ident),+) => {$(
        impl<T> Fact<T> for $name<T> {
            const BUS: Bus = Bus::$name;
        }
        const _: () = assert!($name::<F>::WIDTH <= Bus::MAX_FIELDS);
    )+};
}
facts!(Link, Wire, Signed, Opened);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Provides,
    Requires,
}

impl Side {
    pub const ALL: [Self; 2] = [Self::Provides, Self::Requires];
}

/// A place that holds a digest of the committee's tree. Each provides its digest under its own
/// number, and requires the same digest under the number of the next port of its *ring*. So all
/// ports of a ring hold one digest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Port {
    /// The verifier's own, which counts as in row 0.
    Root,
    /// The leaf of the key in a row of the signature table.
    Member,
    /// The hash of a row of the roster table.
    Node,
    Left,
    Right,
}

impl Port {
    pub const OF_NODE: [Self; 3] = [Self::Node, Self::Left, Self::Right];
    const BITS: u32 = 3;

    pub const fn number(self, row: usize) -> usize {
        row << Self::BITS | self as usize
    }

    /// [`Self::number`] in the row at hand.
    pub fn form(self) -> Form {
        (Cell::ROW << Self::BITS) + self as u64
    }
}
