//! The signature schemes of hashquorum: types, hashing and verification. No files, no secrets.
//!
//! ```
//! use hq_scheme::{PublicKey, Signed, Suite, decode_hex, verify};
//!
//! # let file = include_str!("../../../fixtures/vectors/poseidon2/xmss.json");
//! # let file: serde_json::Value = serde_json::from_str(file)?;
//! # let text = |field: &str| file["cases"][0][field].as_str().unwrap();
//! # let (key, message, signature) = (text("public_key"), text("message"), text("signature"));
//! let key = &PublicKey::from_hex(Suite::Poseidon2, key)?;
//! let (message, signature) = (&message.parse()?, &decode_hex(signature)?);
//! let signed = Signed { kind: "xmss".parse()?, key, slot: 0, message, signature };
//! verify(Suite::Poseidon2, &signed)?;
//! assert!(verify(Suite::Poseidon2, &Signed { slot: 1, ..signed }).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod address;
mod checkpoint;
mod committee_tree;
mod error;
mod message;
mod provable;
mod public_key;
mod suite;
mod verify;

#[doc(hidden)]
pub mod goldilocks;
#[doc(hidden)]
pub mod koala;
#[doc(hidden)]
pub mod text;
pub mod winternitz;

pub use checkpoint::{Checkpoint, verify_with_checkpoint};
#[doc(hidden)]
pub use committee_tree::CommitteeTree;
pub use error::{InvalidSignature, ParseError};
pub use message::Message;
pub use provable::{PROVABLE_CERTIFICATES, PROVABLE_POSITION, Unprovable, provable};
pub use public_key::PublicKey;
pub use suite::{Kind, Suite};
pub use verify::{Signed, verify, verify_batch};

/// Reads hex in either case, with or without `0x`.
pub fn decode_hex(text: &str) -> Result<Vec<u8>, ParseError> {
    let text = text.trim();
    let digits = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")).unwrap_or(text);
    const_hex::decode(digits).map_err(|error| ParseError::Hex(error.to_string()))
}

/// Writes lower-case hex with `0x`.
pub fn encode_hex(bytes: &[u8]) -> String {
    format!("0x{}", const_hex::encode(bytes))
}
