//! Bearer tokens, checked before a request's body is read.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;

use super::api::Api;
use super::error::ApiError;
use crate::config::Token;

pub async fn admin(
    State(api): State<Arc<Api>>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    require(&request, [&api.admin_token])?;
    Ok(next.run(request).await)
}

pub async fn submitter(
    State(api): State<Arc<Api>>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    if let Some(token) = &api.config.submit_token {
        require(&request, [token, &api.admin_token])?;
    }
    Ok(next.run(request).await)
}

fn require<'a>(
    request: &Request,
    tokens: impl IntoIterator<Item = &'a Token>,
) -> Result<(), ApiError> {
    let value = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let offered = value.and_then(|value| value.split_once(' '));
    match offered.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
        Some((_, offered)) if tokens.into_iter().any(|token| token.matches(offered.trim())) => {
            Ok(())
        }
        Some(_) => Err(ApiError::new(StatusCode::UNAUTHORIZED, "the bearer token is wrong")),
        None => Err(ApiError::new(StatusCode::UNAUTHORIZED, "this route needs a bearer token")),
    }
}
