//! `signatures.jsonl`: one signature a line.

use std::{fmt, io};

use hq_scheme::{Message, PublicKey, decode_hex, encode_hex};
use serde::Deserialize;

use crate::json::{self, Integer, Record};

/// An unchecked signature, which names its signer by position, by key, or by both.
///
/// It displays as one line of `signatures.jsonl`, without the line's end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SignatureLine {
    /// The signer's position in the committee.
    pub member: Option<u32>,
    /// The signer's encoded key.
    pub public_key: Option<Vec<u8>>,
    /// The slot signed at.
    pub slot: u32,
    /// The message signed.
    pub message: Message,
    /// The encoded signature.
    pub signature: Vec<u8>,
}

impl SignatureLine {
    /// A signature by the member at a position.
    pub const fn by_member(member: u32, slot: u32, message: Message, signature: Vec<u8>) -> Self {
        Self { member: Some(member), public_key: None, slot, message, signature }
    }

    /// A signature by whichever member holds `key`.
    pub fn by_key(key: &PublicKey, slot: u32, message: Message, signature: Vec<u8>) -> Self {
        Self { member: None, public_key: Some(key.to_bytes()), slot, message, signature }
    }
}

impl fmt::Display for SignatureLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("{")?;
        if let Some(member) = self.member {
            write!(f, r#""member": {member}, "#)?;
        }
        if let Some(key) = &self.public_key {
            write!(f, r#""public_key": "{}", "#, encode_hex(key))?;
        }
        let (slot, message, signature) = (self.slot, self.message, encode_hex(&self.signature));
        write!(f, r#""slot": {slot}, "message": "{message}", "signature": "{signature}"}}"#)
    }
}

/// Reads every record of a `signatures.jsonl`. A bad one does not affect the others.
pub fn parse_signatures(bytes: &[u8]) -> Vec<Record<SignatureLine>> {
    json::records(bytes, Written::decode)
}

/// As [`parse_signatures`], from at most [`MAX_FILE_BYTES`](crate::MAX_FILE_BYTES) of a reader.
pub fn read_signatures(reader: impl io::Read) -> io::Result<Vec<Record<SignatureLine>>> {
    Ok(parse_signatures(&json::read_bounded(reader)?))
}

#[derive(Deserialize)]
struct Written {
    member: Option<Integer>,
    public_key: Option<String>,
    slot: Integer,
    message: String,
    signature: String,
}

impl Written {
    fn decode(self) -> Result<SignatureLine, String> {
        let narrow = |field, Integer(value)| {
            u32::try_from(value).map_err(|_| format!("{field} {value} is not below 2^32"))
        };
        let hex = |field, text: &str| decode_hex(text).map_err(|error| format!("{field}: {error}"));
        Ok(SignatureLine {
            member: self.member.map(|member| narrow("member", member)).transpose()?,
            public_key: self.public_key.map(|key| hex("public_key", &key)).transpose()?,
            slot: narrow("slot", self.slot)?,
            message: self.message.parse().map_err(|error| format!("message: {error}"))?,
            signature: hex("signature", &self.signature)?,
        })
    }
}
