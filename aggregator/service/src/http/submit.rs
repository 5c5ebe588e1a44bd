//! `POST /v1/signatures`, `/v1/attestations` and `/v1/proofs`.

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use tokio::sync::oneshot;

use super::{Api, ApiError, Upload, has_type};
use crate::intake::{Format, Receipt, Submission};
use crate::received;

pub async fn signatures(State(api): State<Api>, body: Upload) -> Result<Json<Receipt>, ApiError> {
    submit(&api, Format::SignatureLines, body).await
}

pub async fn attestations(
    State(api): State<Api>,
    headers: HeaderMap,
    body: Upload,
) -> Result<Json<Receipt>, ApiError> {
    let format =
        if is_ssz(&headers, &body) { Format::AttestationsSsz } else { Format::AttestationsJson };
    submit(&api, format, body).await
}

pub async fn proof(State(api): State<Api>, body: Upload) -> Result<Json<Receipt>, ApiError> {
    let room = api.proof_bytes.clone().try_acquire_many_owned(body.bytes.len() as u32);
    let room = room.map_err(|_| api.busy("intake", "too many proofs are waiting"))?;
    let turn = api.proof_turn.clone().acquire_owned().await;
    let taken = api.blocking(move |shared| {
        // All are held to the end, even if the client leaves.
        let (_held, body) = ((room, turn), body);
        received::take(shared, &body.bytes)
    });
    taken.await?.map(Json)
}

/// By the content type or, as `curl` sends a wrong one by default, by the body: both containers
/// that we take start with an integer whose upper half is zero, and no text does.
pub fn is_ssz(headers: &HeaderMap, body: &Upload) -> bool {
    has_type(headers, "octet-stream")
        || (!has_type(headers, "json") && body.bytes.get(4..8) == Some(&[0; 4]))
}

async fn submit(api: &Api, format: Format, body: Upload) -> Result<Json<Receipt>, ApiError> {
    let (reply, receipt) = oneshot::channel();
    (api.intake.try_send(Submission { format, body, reply }))
        .map_err(|_| api.busy("intake", "too many submissions are waiting"))?;
    receipt.await.map_err(|_| ApiError::unavailable("the service is stopping"))?.map(Json)
}
