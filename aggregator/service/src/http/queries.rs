//! The routes that only report.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Api, ApiError};
use crate::service::Shared;
use crate::status::{self, SlotStatus};
use crate::store::slots;

#[derive(Deserialize)]
pub struct AtSlot {
    pub slot: Option<u32>,
}

pub async fn health() -> Json<Value> {
    Json(json!({"status": "healthy", "service": "lean-rpc-api"}))
}

pub async fn metrics(State(api): State<Api>) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], api.shared.metrics.render())
}

pub async fn slot(
    State(api): State<Api>,
    Path(slot): Path<u32>,
) -> Result<Json<SlotStatus>, ApiError> {
    api.read(move |shared, db| status::of_slot(shared, db, slot)).await.map(Json)
}

pub async fn status(State(api): State<Api>) -> Result<Json<Value>, ApiError> {
    let (slot, recent) = api
        .read(|shared, db| {
            let present = shared.present_slot(db)?;
            Ok((present, slots::around(db, present, 32)?))
        })
        .await?;
    let Shared { config, metrics, desk, .. } = &*api.shared;
    Ok(Json(json!({
        "clock": config.clock,
        "threshold": config.threshold.map(|threshold| threshold.to_string()),
        "is_aggregator": desk.is_enabled(),
        "queue_depth": metrics.queue_depth.get(),
        "slot": slot,
        "recent_slots": recent,
    })))
}
