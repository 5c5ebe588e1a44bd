//! The prover.

mod writer;

pub use self::writer::Writer;
