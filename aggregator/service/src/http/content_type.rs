//! What a body is.

use axum::http::{HeaderMap, header};

/// Whether the content type contains `part`.
pub fn has_type(headers: &HeaderMap, part: &str) -> bool {
    let value = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    value.is_some_and(|value| value.to_ascii_lowercase().contains(part))
}

/// By the content type or, as `curl` sends a wrong one by default, by the body: both containers
/// that we take start with an integer whose upper half is zero, and no text does.
pub fn is_ssz(headers: &HeaderMap, body: &[u8]) -> bool {
    has_type(headers, "octet-stream")
        || (!has_type(headers, "json") && body.get(4..8) == Some(&[0; 4]))
}
