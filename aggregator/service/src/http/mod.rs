//! The HTTP interface. Handlers only wait: hashing and the disk belong to other threads.

mod admin;
mod answers;
mod auth;
mod committee;
mod error;
mod page;
mod proofs;
mod queries;
mod server;
mod submit;
mod upload;

use std::sync::Arc;
use std::sync::mpsc::SyncSender;

use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::{from_fn_with_state, map_response, map_response_with_state};
use axum::routing::{get, post, put};
use rusqlite::Connection;
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore};

use self::answers::Answers;
pub use self::error::ApiError;
pub use self::server::serve;
pub use self::upload::Upload;
use crate::intake::Submission;
use crate::metrics::count;
use crate::service::Shared;
use crate::store;

/// What every handler is given.
#[derive(Clone)]
struct Api {
    shared: Arc<Shared>,
    intake: SyncSender<Submission>,
    /// One permit for each byte of the request bodies in memory.
    body_bytes: Arc<Semaphore>,
    /// Fewer than there are connections, so that those who wait cannot shut out those who submit.
    waiters: Arc<Semaphore>,
    /// One submitted proof is verified at a time, so that proofs cannot crowd out votes.
    proof_turn: Arc<Semaphore>,
    /// The part of `body_bytes` that proofs may hold while they wait for that.
    proof_bytes: Arc<Semaphore>,
    /// As `body_bytes`, for the committees being seated, which so take no room from votes.
    committee_bytes: Arc<Semaphore>,
    answers: Arc<Answers>,
    last_committee: Arc<Mutex<committee::LastAnswer>>,
}

fn router(shared: Arc<Shared>, intake: SyncSender<Submission>) -> Router {
    let api = Api {
        body_bytes: Semaphore::new(upload::MAX_BYTES_HELD).into(),
        waiters: Semaphore::new(shared.config.max_connections / 2).into(),
        proof_turn: Semaphore::new(1).into(),
        proof_bytes: Semaphore::new(upload::MAX_BYTES_HELD / 4).into(),
        committee_bytes: Semaphore::new(upload::MAX_COMMITTEE_BYTES).into(),
        answers: Answers::new(shared.metrics.refused.with_label_values(&["answers"])).into(),
        last_committee: Arc::default(),
        shared,
        intake,
    };
    let submissions = Router::new()
        .route("/v1/signatures", post(submit::signatures))
        .route("/v1/attestations", post(submit::attestations))
        .route("/v1/proofs", post(submit::proof))
        .route_layer(from_fn_with_state(api.clone(), auth::submitter));
    let admin = Router::new()
        .route("/v1/admin/committees/{first_slot}", put(admin::seat_committee))
        .route("/lean/v0/admin/aggregator", get(admin::aggregator).post(admin::set_aggregator))
        .route_layer(from_fn_with_state(api.clone(), auth::admin));
    let openapi = ([(header::CONTENT_TYPE, "application/json")], include_str!("openapi.json"));
    Router::new()
        .route("/", get(page::show))
        .route("/v1/proofs/{slot}/{message}", get(proofs::of_claim))
        .route("/v1/slots/{slot}/proof", get(proofs::of_slot))
        .route("/v1/events", get(proofs::events))
        .route("/v1/slots/{slot}", get(queries::slot))
        .route("/v1/committee", get(committee::show))
        .route("/v1/status", get(queries::status))
        .route("/v1/openapi.json", get(openapi))
        .route("/lean/v0/health", get(queries::health))
        .route("/metrics", get(queries::metrics))
        .merge(submissions)
        .merge(admin)
        .fallback(async || {
            ApiError::new(StatusCode::NOT_FOUND, "no such route; see /v1/openapi.json")
        })
        .layer(map_response(error::as_json))
        .layer(map_response_with_state(api.clone(), answers::bound))
        .with_state(api)
}

impl Api {
    /// Runs `work` where it may block.
    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Shared) -> T + Send + 'static,
    ) -> Result<T, ApiError> {
        let shared = self.shared.clone();
        let done = tokio::task::spawn_blocking(move || work(&shared)).await;
        done.map_err(|_| ApiError::new(StatusCode::INTERNAL_SERVER_ERROR, "the request crashed"))
    }

    async fn read<T: Send + 'static>(
        &self,
        queries: impl FnOnce(&Shared, &Connection) -> store::Result<T> + Send + 'static,
    ) -> Result<T, ApiError> {
        Ok(self.blocking(|shared| shared.store.read(|db| queries(shared, db))).await??)
    }

    fn waiter(&self) -> Result<OwnedSemaphorePermit, ApiError> {
        self.waiters
            .clone()
            .try_acquire_owned()
            .map_err(|_| self.busy("waiters", "too many clients are waiting"))
    }

    fn busy(&self, label: &str, reason: &str) -> ApiError {
        count(&self.shared.metrics.refused, label, 1);
        ApiError::new(StatusCode::TOO_MANY_REQUESTS, reason)
    }
}

/// Whether the content type contains `part`.
fn has_type(headers: &HeaderMap, part: &str) -> bool {
    let value = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    value.is_some_and(|value| value.to_ascii_lowercase().contains(part))
}
