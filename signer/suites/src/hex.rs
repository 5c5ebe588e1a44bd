//! Bytes as hex text.

use crate::ParseError;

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
