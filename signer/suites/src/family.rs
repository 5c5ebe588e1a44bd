//! The one place where a suite's name picks its hash.

use crate::{Kind, KoalaSuite, SigningHash, Suite, goldilocks};

/// A suite by its field.
///
/// [`Suite`] may grow without breaking a user's program, so no other crate can match all of it. The
/// workspace matches this, with no wildcard: a new suite then fails to compile where it matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Koala(KoalaSuite),
    Goldilocks,
    Keccak,
}

impl Family {
    pub const fn of(suite: Suite) -> Self {
        match suite {
            Suite::Poseidon2 => Self::Koala(KoalaSuite::Poseidon2),
            Suite::Lean => Self::Koala(KoalaSuite::Lean),
            Suite::Goldilocks => Self::Goldilocks,
            Suite::Keccak => Self::Keccak,
        }
    }
}

impl Suite {
    /// The kinds of key that it has.
    pub const fn kinds(self) -> &'static [Kind] {
        match Family::of(self) {
            Family::Koala(_) | Family::Goldilocks => Kind::ALL,
            Family::Keccak => &[Kind::Xmss],
        }
    }
}

impl KoalaSuite {
    /// `None` for a suite of another field.
    pub const fn of(suite: Suite) -> Option<Self> {
        match Family::of(suite) {
            Family::Koala(suite) => Some(suite),
            Family::Goldilocks | Family::Keccak => None,
        }
    }
}

/// Work to do with whichever hash a suite has. It is a trait because a closure cannot be generic.
pub trait HashTask {
    type Output;

    fn run<H: SigningHash>(self, hash: &'static H) -> Self::Output;

    /// The same work for the `keccak` suite, whose keys have another structure.
    fn run_keccak(self) -> Self::Output;
}

/// Runs `task` with the hash of `suite`.
pub fn with_hash<T: HashTask>(suite: Suite, task: T) -> T::Output {
    match Family::of(suite) {
        Family::Koala(suite) => task.run(suite.hasher()),
        Family::Goldilocks => task.run(goldilocks::hasher()),
        Family::Keccak => task.run_keccak(),
    }
}
