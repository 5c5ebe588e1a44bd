//! A request's body, bounded in size, in time, and together with all the others in memory.

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use futures_util::StreamExt;
use tokio::sync::OwnedSemaphorePermit;

use super::{Api, ApiError};

const MAX_BYTES: usize = 8 << 20;
pub const MAX_BYTES_HELD: usize = 8 * MAX_BYTES;

pub struct Upload {
    pub bytes: Vec<u8>,
    /// Taken as bytes arrive, so that a client which only announces a large body holds no room.
    room: OwnedSemaphorePermit,
}

impl FromRequest<Api> for Upload {
    type Rejection = ApiError;

    async fn from_request(request: Request, api: &Api) -> Result<Self, ApiError> {
        let received = tokio::time::timeout(
            api.shared.config.client_timeout,
            receive(request.into_body(), api),
        );
        received
            .await
            .map_err(|_| ApiError::new(StatusCode::REQUEST_TIMEOUT, "the body came too slowly"))?
    }
}

async fn receive(body: Body, api: &Api) -> Result<Upload, ApiError> {
    let too_large =
        || ApiError::too_large(format!("a request has at most {} MiB", MAX_BYTES >> 20));
    let take_room = |bytes: usize| {
        let room = api.body_bytes.clone().try_acquire_many_owned(bytes as u32);
        room.map_err(|_| api.busy("intake", "too many submissions are waiting"))
    };
    if body.size_hint().lower() > MAX_BYTES as u64 {
        return Err(too_large());
    }
    let mut upload = Upload { bytes: Vec::new(), room: take_room(0)? };
    let mut chunks = body.into_data_stream();
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(ApiError::malformed)?;
        if upload.bytes.len() + chunk.len() > MAX_BYTES {
            return Err(too_large());
        }
        upload.room.merge(take_room(chunk.len())?);
        upload.bytes.extend_from_slice(&chunk);
    }
    Ok(upload)
}
