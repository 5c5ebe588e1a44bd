//! The `keccak` suite: leanXMSS over Keccak-256, as `docs/keccak.md` specifies it.
//!
//! A key is two layers of trees. A bottom tree's one-time keys sign messages, and the top tree's
//! sign the bottom trees' roots. Every input of a hash is whole *lanes*, Keccak's 64-bit words.

pub mod address;
mod hash;
pub mod roster;
mod signature;
pub mod sponge;
mod walk;

pub use address::{Context, HEIGHT, LAYERS, Layer};
pub use hash::{CHAIN_END, CHAINS, DIGIT_BITS, Keccak, Payload, STEPS, TARGET_SUM, Word};
pub use signature::{LayerSignature, Signature};
pub use walk::{Check, LayerWalk, Walk, walk};

pub type Key = crate::Key<Keccak>;
