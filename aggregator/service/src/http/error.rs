//! Every error is JSON with a `reason`.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;

use super::content_type::has_type;
use crate::error::ServiceError;
use crate::intake::Refusal;

#[derive(Clone, Debug)]
pub struct ApiError {
    status: StatusCode,
    reason: String,
}

impl ApiError {
    pub fn new(status: StatusCode, reason: impl ToString) -> Self {
        Self { status, reason: reason.to_string() }
    }

    pub fn malformed(reason: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, reason)
    }

    pub fn too_large(reason: impl ToString) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, reason)
    }

    pub fn unavailable(reason: impl ToString) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, reason)
    }
}

impl From<rusqlite::Error> for ApiError {
    fn from(error: rusqlite::Error) -> Self {
        ServiceError::from(error).into()
    }
}

impl From<ServiceError> for ApiError {
    fn from(error: ServiceError) -> Self {
        match error {
            ServiceError::Threshold(_)
            | ServiceError::NoRecursion(_)
            | ServiceError::TooLittleMemory(_) => Self::malformed(error),
            ServiceError::VotesOfAnotherCommittee { .. } => Self::new(StatusCode::CONFLICT, error),
            _ => Self::unavailable(error),
        }
    }
}

impl From<Refusal> for ApiError {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Malformed(reason) => Self::malformed(reason),
            Refusal::TooLarge(reason) => Self::too_large(reason),
            Refusal::Crowded(reason) => Self::new(StatusCode::TOO_MANY_REQUESTS, reason),
            Refusal::Storage(cause) => ServiceError::Database(cause).into(),
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(json!({"reason": self.reason}))).into_response();
        let (name, value) = match self.status {
            StatusCode::UNAUTHORIZED => (header::WWW_AUTHENTICATE, "Bearer"),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                (header::RETRY_AFTER, "1")
            }
            _ => return response,
        };
        response.headers_mut().insert(name, HeaderValue::from_static(value));
        response
    }
}

/// Rewrites the framework's own refusals, of a bad path, query or method, which are plain text.
pub async fn as_json(response: Response) -> Response {
    let status = response.status();
    if !status.is_client_error() || has_type(response.headers(), "json") {
        return response;
    }
    let text = axum::body::to_bytes(response.into_body(), 4096).await.unwrap_or_default();
    let reason =
        if text.is_empty() { status.to_string().into() } else { String::from_utf8_lossy(&text) };
    ApiError::new(status, reason).into_response()
}
