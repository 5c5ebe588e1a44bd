//! XMSS and BPQS over a tweakable hash, and the hash of each suite. Not a stable API: programs use
//! `hq-scheme`, which re-exports the part that is.
//!
//! - [`TweakableHash`] is what verifying asks of a suite, and [`SigningHash`] what signing asks.
//! - [`wots`], [`xmss`], [`bpqs`] and [`roster`] are written over the first, and know no suite.
//! - [`field`] implements both for a permutation over a prime field.
//! - [`koala`] and [`goldilocks`] are such suites, and [`with_hash`] picks one by its name.
//! - [`keccak`] has a key structure of its own. It shares [`wots`], which asks only for the part of
//!   the first that is [`OneTimeHash`].

#![allow(missing_docs, reason = "only the modules that `hq-scheme` re-exports from need them")]

mod address;
mod array;
pub mod bpqs;
#[warn(missing_docs)]
pub mod checkpoint;
mod committee_tree;
mod dimensions;
#[warn(missing_docs)]
mod error;
mod family;
pub mod field;
#[warn(missing_docs)]
mod file_digest;
pub mod goldilocks;
#[warn(missing_docs)]
mod hex;
pub mod keccak;
mod key;
pub mod koala;
#[warn(missing_docs)]
mod message;
pub mod names;
mod one_time_hash;
#[warn(missing_docs)]
pub mod provable;
#[warn(missing_docs)]
mod public_key;
#[warn(missing_docs)]
mod purpose;
pub mod roster;
mod signing_hash;
#[warn(missing_docs)]
mod suite;
pub mod text;
mod tweakable_hash;
mod value;
#[warn(missing_docs)]
mod vectors;
#[warn(missing_docs)]
pub mod verify;
#[warn(missing_docs)]
pub mod winternitz;
pub mod wots;
pub mod xmss;

pub use array::Array;
pub use committee_tree::CommitteeTree;
pub use dimensions::{Dimensions, MAX_DIGEST_BYTES};
pub use error::{InvalidSignature, ParseError};
pub use family::{Family, HashTask, with_hash};
pub use file_digest::{FileDigest, FileHasher};
pub use hex::{decode_hex, encode_hex};
pub use key::{ForeignKey, Key};
pub use koala::KoalaSuite;
pub use message::Message;
pub use one_time_hash::{LeafInput, MessageInput, OneTimeHash, Parent, TreeHash};
pub use public_key::PublicKey;
pub use purpose::Purpose;
pub use signing_hash::{Lanes, OneLane, SigningHash};
pub use suite::{Kind, Suite};
pub use tweakable_hash::{NodeInput, OneTimeUse, TweakableHash};
pub use value::{Element, Plain, Uniform, Value};
pub use vectors::vector_instructions;
